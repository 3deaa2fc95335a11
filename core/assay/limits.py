"""Every limit on input, with its reason."""

from collections.abc import Sized

from assay.errors import TooLargeError

# About 300,000 words: three times the length of a novel.
MAX_TEXT_CHARS = 2_000_000

# An id is repeated in the verdict and its key, which must fit a Kafka message. A URL fits.
MAX_ID_CHARS = 8_192

# The links that an item lists beside its text. Each is looked up, and platforms allow far fewer.
MAX_LINKED_URLS = 100

# One request, line or saved page. Pages with inline scripts and images reach several megabytes.
MAX_MESSAGE_BYTES = 16 * 1024 * 1024

# The posts of one message go into one Kafka transaction. X's largest page holds 500.
MAX_PAGE_POSTS = 10_000

# A zip or a spreadsheet is held in memory, as are the cells of a sheet, and a small zip can
# unpack to terabytes. The second limit holds about 200,000 articles.
MAX_PACKED_BYTES = 256 * 1024 * 1024
MAX_UNPACKED_BYTES = 1024 * 1024 * 1024

# Items in one HTTP request. More than this gains no speed and delays other clients.
MAX_REQUEST_ITEMS = 10_000

# The same with `explain`, which can cost a dozen runs of the encoder for each item.
MAX_EXPLAINED_ITEMS = 500

# A reader's report is stored, and anyone may be a reader. The second limit is for all of its item
# but the text and the title.
MAX_COMMENT_CHARS = 2_000
MAX_REPORT_DETAIL_BYTES = 32 * 1024

# The body of a request that has shown no credentials. A login with the longest password fits.
MAX_OPEN_BODY_BYTES = 32 * 1024

# The name of an account or a token. Most email addresses fit.
MAX_NAME_CHARS = 64

# A password is all that guards an account. The upper limit is far past any real passphrase.
MIN_PASSWORD_CHARS = 12
MAX_PASSWORD_CHARS = 1_024

# Logins that may wait for Argon2 before the server answers 429: a few seconds of work. One
# address cannot take all the places.
MAX_WAITING_LOGINS = 64
MAX_WAITING_LOGINS_PER_ADDRESS = 16

# The tokens and addresses whose reports are counted at once: about 10 MB.
MAX_REPORTERS = 50_000

# A server's worker answers 429 where a request would wait this long behind others of its kind, or
# behind this many: each holds a connection, and about 20 kB.
MAX_WAIT_SECONDS = 2
MAX_WAITING_REQUESTS = 1_024

# The large bodies that a worker holds at once. Decoding one takes several times its size. A client
# that stops sending gives its share up after the second limit.
MAX_WAITING_BYTES = 2 * MAX_MESSAGE_BYTES
MAX_BODY_SECONDS = 120

# A body that the server decodes at once, in tens of microseconds. A platform's message fits.
MAX_SMALL_BODY_BYTES = 32 * 1024

# The size of a request that waits only behind others as short: a post of 1,000 characters.
MAX_SHORT_CHARS = 1_100

# What a server's worker is reckoned to need, when their number is chosen.
WORKER_BYTES = 400_000_000

# What is scored in one step. This keeps memory flat however long the input is.
BATCH_ITEMS = 2_048
BATCH_CHARS = 1_000_000

# A scorer works through a batch in steps of this size, whose arrays stay in the CPU's cache.
STEP_CHARS = 250_000

# What `assay score` hands to a worker at once. An explanation costs as much as dozens of scores.
PART_BYTES = 500_000
EXPLAINED_PART_BYTES = 20_000

# A registered bundle is kept in the database. The default one has 22 MB.
MAX_BUNDLE_BYTES = 4 * 1024 * 1024 * 1024
MAX_BUNDLE_FILES = 1_000
MAX_MANIFEST_BYTES = 4 * 1024 * 1024

# A list of fact-checks or of sources is held in memory while it is read. The second limit is for
# one field of it, such as a claim, which every verdict that cites it repeats.
MAX_LIST_BYTES = 512 * 1024 * 1024
MAX_LIST_FIELD_CHARS = 8_192

# The download of such a list, with all its pages. They share the limit on its size too.
MAX_DOWNLOAD_SECONDS = 20 * 60
MAX_DOWNLOAD_PAGES = 5_000

# Every server and stream worker holds each collection in memory.
MAX_COLLECTION_RECORDS = 1_000_000
MAX_TERMS_CHARS = 1_000


def check_size(message: Sized) -> None:
    if len(message) > MAX_MESSAGE_BYTES:
        raise TooLargeError(
            f"larger than {MAX_MESSAGE_BYTES >> 20} MB. Give each item a line or message of its own"
        )

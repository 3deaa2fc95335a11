import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from assay.spreadsheets import csv_lines

_TEXTS = st.text("=+-@\uff1d \t\r\n\",;a'", max_size=6)


@given(st.lists(_TEXTS, min_size=1, max_size=4))
def test_no_text_starts_a_formula_and_none_is_lost(texts):
    [cells] = csv.reader(io.StringIO(csv_lines([texts]), newline=""))
    for text, cell in zip(texts, cells, strict=True):
        assert cell in (text, f"'{text}")
        assert not cell.lstrip(" ").startswith(tuple("=+-@\uff1d"))
        assert cell[:1] not in ("\t", "\r")


def test_a_negative_number_stays_a_number():
    assert csv_lines([[-1.5, "-1.5"]]) == '-1.5,"\'-1.5"\r\n'

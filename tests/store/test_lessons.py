from assay import Author, Item
from assay.copies import copy_key
from assay.evidence import Evidence, Record, author_key
from assay_store import decisions, erasure, lessons
from assay_store.case_files import case_file
from tests.cases import ADMIN, ANN, CLAIM, distinct_text, stored

VARIANT = f"{CLAIM} please share"


def rulings(database, *texts):
    evidence = lessons.refreshed(database, None)
    return [evidence and evidence.rulings.get(copy_key(Item(text=text))) for text in texts]


def records(database, *names):
    keys = (author_key(Item(text="", author=Author(id=name))) for name in names)
    return list(map(lessons.refreshed(database, None).records.get, keys))


def test_a_decision_rules_on_the_lead_or_on_the_texts_that_it_names(database):
    case, _ = stored(database), stored(database, VARIANT)
    decisions.decide(database, ANN, case, "escalate")
    assert lessons.refreshed(database, None) is None
    first = decisions.decide(database, ADMIN, case, "misinformation")
    assert rulings(database, CLAIM, VARIANT) == ["misinformation", None]
    both = [wording.id for wording in case_file(database, case).wordings]
    second = decisions.decide(database, ADMIN, case, "satire", wording_ids=both, replaces=first.id)
    assert rulings(database, CLAIM, VARIANT) == ["satire", "satire"]
    decisions.undo(database, ADMIN, second.batch)
    assert rulings(database, CLAIM, VARIANT) == ["misinformation", None]


def test_only_the_stream_earns_an_author_a_record_and_once_in_a_case(database):
    for _ in range(2):
        stored(database, author="amy")
    stored(database, author="ben", source="report")
    stored(database, VARIANT, author="cy")
    example = stored(database, distinct_text(0), author="amy", source="example")
    decisions.decide_all(database, ANN, [1, example], "misinformation")
    for number, outcome in enumerate(["not_misinformation", "satire"], start=1):
        case = stored(database, distinct_text(number), author="amy")
        decisions.decide(database, ANN, case, outcome)
    assert records(database, "amy", "ben", "cy") == [Record(1, 1), None, None]
    assert rulings(database, distinct_text(0)) == [None]
    assert case_file(database, 1).record.confirmed == 1
    decisions.undo(database, ANN, 1)
    assert records(database, "amy") == [Record(0, 1)]


def test_a_ruling_outlives_its_text_and_a_new_copy_finds_its_case(database):
    case = stored(database, key="x:1")
    first = decisions.decide(database, ANN, case, "misinformation")
    stored(database, VARIANT)
    variant = [w.id for w in case_file(database, case).wordings if w.text == VARIANT]
    second = decisions.decide(database, ANN, case, "satire", wording_ids=variant, replaces=first.id)
    erasure.delete_posts(database, ["x:1"])
    decisions.undo(database, ADMIN, second.batch)
    assert rulings(database, CLAIM, VARIANT) == ["misinformation", None]
    assert stored(database) == case


def test_evidence_from_before_a_restore_is_dropped(database):
    decisions.decide(database, ANN, stored(database), "satire")
    fresh = lessons.refreshed(database, None)
    assert lessons.refreshed(database, fresh) is fresh
    assert lessons.refreshed(database, Evidence("9", {b"gone": "satire"}, {})) == fresh

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay import Verdict
from assay.verdict import Reason
from assay_server.console.display import added, inline, is_web_address, marked

_SPANS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=4).map(tuple)


@given(st.text(max_size=25), _SPANS, _SPANS)
def test_marking_keeps_the_text_and_marks_just_the_spans(text, first, second):
    reasons = Reason("wording", "", first), Reason("wording", "", second)
    runs = marked(text, Verdict(None, "flagged", 0.9, "m", None, {}, reasons))
    assert "".join(run for run, _ in runs) == text
    assert [is_marked for run, is_marked in runs for _ in run] == [
        any(start <= place < end for start, end in first + second) for place in range(len(text))
    ]


def test_a_wording_shows_the_words_that_it_adds():
    runs = added("It CURES colds, in 3 days 🤡", "it cures colds in 2 days")
    assert [run for run, is_added in runs if is_added] == ["3", "🤡"]


@pytest.mark.parametrize(
    "address",
    ["javascript:alert(1)", " https://a.test", "data:text/html,x", "//a.test", "http:/audit"],
)
def test_only_a_web_address_is_a_link(address):
    assert is_web_address("HTTPS://a.test/é?b=1")
    assert not is_web_address(address)


def test_a_name_cannot_reverse_the_words_after_it():
    assert inline("sam\u2069\u202egpj.exe") == "sam\ufffd\ufffdgpj.exe"

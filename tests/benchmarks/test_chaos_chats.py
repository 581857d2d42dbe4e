import pytest

from benchmarks.chaos.chats.audit import CUT_SHORT, Evidence, Line, audit
from benchmarks.chaos.chats.words import question, reply
from benchmarks.chaos.gauges import ALLOWED_GROWTH, growths

STORED, ANSWERED, SHOWN = audit([])


def chat(story):
    """A digit is a message, `a12` a reply to messages 1 and 2, and `e` an escalation."""
    lines = []
    for seq, word in enumerate(story.split(), 1):
        if word == "e":
            lines.append(Line(seq, "escalation", "Sorry.", CUT_SHORT))
        elif word.isdigit():
            lines.append(Line(seq, "customer", question(f"c1m{word}")))
        else:
            lines.append(Line(seq, "agent", "".join(reply(seq, [f"c1m{each}" for each in word[1:]]))))
    acknowledged = sorted({f"c1m{word}" for word in story.split() if word.isdigit()})
    return Evidence("Cleo", acknowledged, lines, [(line.seq, line.text) for line in lines])


def failed_checks(evidence):
    return [name for name, found in audit([evidence]).items() if found]


@pytest.mark.parametrize(
    ("stories", "failed"),
    [
        (["1 a1 2 3 a23", "1 2 a1 a2", "1 2 e 3 a3", "1 2 e 3 a23", "1 2 e e", "1 e"], []),
        (["1", "1 2 a2", "1 e 2", "1 e 2 3 a3", "1 2 3 e a2"], [ANSWERED]),
        (["1 a1 a1", "1 a1 2 a12", "1 e a1", "1 a1 e", "1 e e"], [ANSWERED]),
        (["1 2 a2 a1", "1 2 a21"], [ANSWERED]),
        (["1 1 a11", "2 1 a21"], [STORED]),
    ],
    ids=["sound", "lost", "doubled", "out of order", "misstored"],
)
def test_the_audit_judges_transcripts(stories, failed):
    assert {story: failed_checks(chat(story)) for story in stories} == dict.fromkeys(stories, failed)


def test_the_audit_finds_a_line_that_is_shown_twice_late_or_never():
    for order in ([0, 0, 1], [1, 0], [0]):
        evidence = chat("1 a1")
        evidence.shown = [evidence.shown[index] for index in order]
        assert failed_checks(evidence) == [SHOWN]


def test_an_echo_needs_a_row_and_an_escalation_needs_a_fault():
    unstored, escalated = chat("1 a1"), chat("1 e")
    unstored.acknowledged.append("c1m2")
    escalated.lines[1] = escalated.lines[1]._replace(reason="The model gave no answer")
    assert (failed_checks(unstored), failed_checks(escalated)) == ([STORED], [ANSWERED])
    escalated.failed.add("c1m1")
    assert failed_checks(escalated) == []


def test_a_soak_allows_a_warm_up_and_a_spike_but_no_steady_growth():
    def run(threads):
        return {"web": [dict.fromkeys(ALLOWED_GROWTH, 1) | {"threads": each} for each in threads]}

    assert growths(run([*range(10), *[30] * 19, 90])) == []
    assert growths(run(range(30))) == ["web: threads went from 12.0 to 27.0"]

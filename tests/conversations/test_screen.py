from support.conversations.screen import Screen


def delta(text, offset, *, draft="a", epoch=0, through=1):
    place = {"draft": draft, "epoch": epoch, "through": through, "offset": offset}
    return {"change": "grew", "text": text, "author": "Triage", **place}


def change(*seqs, epoch=0, answered_through=0):
    state = {"language": "en", "owner": "agent", "turn_due": False, "epoch": epoch, "last_seq": seqs[-1]}
    return {
        "after": seqs[0] - 1,
        "through": seqs[-1],
        "frames": [{"type": "message", "seq": seq, "text": str(seq)} for seq in seqs],
        "state": state | {"answered_through": answered_through, "is_resolved": False},
    }


def shown(*notices):
    screen, frames = Screen(0), []
    for notice in notices:
        frames += screen.draft_changed(notice) if "draft" in notice else screen.conversation_changed(notice)
    return [frame.get("text", frame["type"]) for frame in frames if frame["type"] != "status"]


def test_repeated_and_overlapping_notices_show_each_event_once():
    assert shown(change(1), change(1, 2), change(1), change(2, 3)) == ["1", "2", "3"]


def test_a_repeated_delta_shows_once_and_none_shows_after_a_gap():
    assert shown(delta("ab", 0), delta("ab", 0), delta("cd", 2), delta("gh", 6)) == ["ab", "cd"]


def test_a_delta_that_arrives_after_its_turn_is_dropped():
    assert shown(change(1, 2, answered_through=1), delta("late", 0)) == ["1", "2"]


def test_a_newer_epoch_takes_the_old_draft_off_the_screen_for_good():
    notices = [delta("old", 0), delta("new", 0, draft="b", epoch=1), delta("er", 3), delta("x", 0, draft="c")]
    assert shown(*notices) == ["old", "delta.discarded", "new"]

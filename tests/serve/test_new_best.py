"""Under relative scoring, one person's upload changes everyone's score."""

from helpers import FINDS_CAT, FINDS_CATS


def test_a_new_best_lowers_the_scores_already_shown(live):
    live.prepare().edit(rules={"scoring": "relative", "time_limit_s": 10})
    live.start()
    first, second = list(live.people)[:2]
    before = live.play(first, FINDS_CAT)
    assert {row["score"] for row in before["results"]} == {100}

    live.play(second, FINDS_CATS)
    after = live.look(first, before["id"])
    assert {(row["value"], row["score"]) for row in after["results"]} == {(1, 50)}
    assert after["score"] == before["score"] / 2
    assert live.board("score") == {second: before["score"], first: after["score"]}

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


def test_a_server_names_a_problems_public_files_and_no_secret_one(live):
    code = "objective = 'min'\ndef score(instance, output): return int(instance) * int(output)"
    for name, text in {"p/problem.py": code, "open.txt": "1", "zanzibar.txt": "1000"}.items():
        live.arena.write(name, text)
    live.arena.write("zanzibar2.txt", "7")
    sequences = [
        {"name": "practice", "secret": False, "puzzles": [{"files": "open.txt"}]},
        {"name": "daily", "secret": True, "puzzles": [{"files": "zanzibar.txt"}]},
        {"name": "final", "final": True, "puzzles": [{"files": "zanzibar2.txt"}]},
    ]
    keys = {"dictionary": None, "rules": {"time_limit_s": 10}}
    live.prepare().edit(game="./p", sequences=sequences, **keys)
    live.start()
    first, second, third = live.people
    before = live.play(first, "print(4)")
    failed = live.play(third, "print('many')")
    live.play(second, "print(1)")

    after = live.look(first, before["id"])
    assert (before["score"], after["score"]) == (200, 50)
    assert [(row["puzzle_name"], row["value"]) for row in after["results"]] == [("open.txt", 4)]
    assert (after["value"], after["secret"][0]["value"], failed["value"]) == (4004, 4000, None)
    live.http.post("sign-in", data={"token": live.tokens[first]})
    assert ">4,004<" in live.http.get("submissions").text
    live.http.post("sign-in", data={"token": live.tokens[third]})
    page = live.http.get(f"submissions/{failed['id']}").text
    assert "Puzzle 1 (open.txt): it gave an invalid answer" in page
    assert "zanzibar" not in f"{after} {failed} {page} {live.http.get('/').text}"

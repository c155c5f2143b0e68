"""A small problem for tests: an instance is some numbers, and an answer is one of them."""

import yaml

PICK = """
objective = "min"

def score(instance, output):
    if output.strip() not in instance.split():
        raise ValueError(f"{output.strip()!r} is not on offer")
    return float(output)

def generate(size, seed):
    import random
    return " ".join(str(random.Random(seed + n).randrange(1, 1000)) for n in range(size)) + "\\n"

def size(instance):
    return len(instance.split())
"""
FIRST = "print(input().split()[0])\n"
LEAST = "print(min(input().split(), key=float))\n"
INSTANCES = {"in/a.txt": "20 10 40\n", "in/b.txt": "8 2\n"}


def problem_contest(arena, entries=None, *, code=PICK, instances=INSTANCES, rules=None, **keys):
    entries = {"first.py": FIRST, "least.py": LEAST} if entries is None else entries
    for name, content in {"pick/problem.py": code, **instances, **entries}.items():
        arena.write(name, content)
    contest = {"game": "./pick", "entries": list(entries)}
    contest["rules"] = {k: v for k, v in ({"time_limit_s": 10} | (rules or {})).items() if v != ""}
    if "sequences" not in keys:
        contest["puzzles"] = [{"files": "in/*"}]
    given = {key: value for key, value in (contest | keys).items() if value is not None}
    return arena.write("contest.yaml", yaml.safe_dump(given))

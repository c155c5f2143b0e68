"""`egglob demo`: a game's bundled contest, cut to what this machine can build."""

import logging
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import yaml

from egglob.contest.planner import Planner, read_contest
from egglob.execution.build.languages import BY_NAME
from egglob.execution.build.toolchain import BuildError, find_compiler
from egglob.games.chance import random_seed
from egglob.games.registry import game_named
from egglob.model import Entry, Plan
from egglob.output.files import write_new

log = logging.getLogger(__name__)

GUEST = "guest"  # the one id on the live demo's roster


def demo_plan(name: str) -> Plan:
    game = game_named(name)
    plan = read_contest(game.require(game.demo))
    own = (replace(entry, is_builtin=True) for entry in plan.entries)  # its starters too
    return replace(plan, entries=tuple(filter(_can_build, own)))


def live_demo(name: str, folder: Path) -> Path:
    """Write a live contest of the demo's entries, unless it is there already. Returns its file."""
    if (path := folder / "contest.yaml").exists():
        return path
    game, plan = game_named(name), demo_plan(name)
    sizes = sorted({puzzle.size for puzzle in plan.puzzles})[:2]

    def sequence(title: str, count: int, seed: int, **more: bool) -> dict[str, object]:
        return {
            "name": title,
            **more,
            "puzzles": [{"generate": {"count": count, "sizes": list(sizes), "seed": seed}}],
        }

    closes = datetime.now().astimezone() + timedelta(days=7)
    items = Planner(game.demo).submissions()
    contest = {
        "name": plan.name,
        "game": name,
        "closes": closes.isoformat(" ", "minutes"),
        "roster": "roster.csv",
        "rules": {"time_limit_s": 30},
        "entries": [
            item.section.model_dump(exclude_unset=True) | {"path": str(item.path)}
            for item in items
            if _can_build(item.read(game))
        ],
        "sequences": [
            sequence("practice", 4, 1998, secret=False),
            sequence("daily", 4, random_seed()),
            sequence("final", 8, random_seed(), final=True),
        ],
    }
    text = yaml.safe_dump(contest, sort_keys=False, default_flow_style=None)
    write_new(
        folder, {"roster.csv": f"id,name\n{GUEST},Guest\n".encode(), path.name: text.encode()}
    )
    return path


def _can_build(entry: Entry) -> bool:
    language = BY_NAME[entry.source.language]
    try:
        return not language.compilers or bool(find_compiler(language))
    except BuildError as error:
        log.info("left out %s: %s", entry.name, error)
        return False

"""A game's bundled contest, cut to what this machine can build."""

import logging
from dataclasses import replace

from egglob.contest.planner import read_contest
from egglob.execution.build.languages import BY_NAME
from egglob.execution.build.toolchain import BuildError, find_compiler
from egglob.games.registry import game_named
from egglob.model import Entry, Plan

log = logging.getLogger(__name__)


def demo_plan(name: str) -> Plan:
    game = game_named(name)
    plan = read_contest(game.require(game.demo))
    own = (replace(entry, is_builtin=True) for entry in plan.entries)  # its starters too
    return replace(plan, entries=tuple(filter(_can_build, own)))


def _can_build(entry: Entry) -> bool:
    language = BY_NAME[entry.source.language]
    try:
        return not language.compilers or bool(find_compiler(language))
    except BuildError as error:
        log.info("left out %s: %s", entry.name, error)
        return False

"""What every server does first. The process that live.py forks them from does it once."""

import gc
from pathlib import Path

import egglob.serve.server
import egglob.serve.web.app
from egglob.games.registry import loadable_games
from egglob.serve.snapshot import live_template

loadable_games()
for page in Path(egglob.serve.__file__).with_name("pages").iterdir():
    live_template(page.name)
gc.freeze()

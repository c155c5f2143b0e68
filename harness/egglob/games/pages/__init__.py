"""The frame and the style of the pages on which people play."""

from pathlib import Path

FOLDER = Path(__file__).parent

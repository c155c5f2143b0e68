"""Bounds on input, far above real use, so that a wrong file is refused before it fills memory."""

WORD_LETTERS = 100
LIST_LINES = 5_000_000
LINE_LENGTH = 1_000_000
JSON_VALUES = 20_000_000
LIST_BYTES = 128 * 2**20  # after decompression

GRID_FILE_BYTES = 16 * 2**20
PUZZLES = 100_000

ENTRIES = 1_000
ENTRY_FILES = 1_000
ENTRY_FOLDERS = 1_000
ENTRY_BYTES = 32 * 2**20
NAME_LENGTH = 100

YAML_BYTES = 8 * 2**20
YAML_DEPTH = 20
YAML_VALUES = 1_000_000  # with every alias expanded

"""Bounds on a word list, far above real use, so that a wrong file can't fill memory."""

WORD_LETTERS = 100
LIST_LINES = 5_000_000
LINE_LENGTH = 1_000_000
JSON_VALUES = 20_000_000
LIST_BYTES = 128 * 2**20  # after decompression

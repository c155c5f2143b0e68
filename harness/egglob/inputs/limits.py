"""Bounds on a contest, far above real use, so that a wrong file is refused in good time."""

PUZZLE_FILE_BYTES = 16 * 2**20
PUZZLES = 100_000
PROBLEM_FILE_BYTES = 4 * 2**20  # of a module, a starter or the statement
ROSTER_BYTES = 2**20
REASON_LENGTH = 1_000
ANNOUNCEMENT_LENGTH = 10_000

ENTRIES = 1_000
MATCHES_IN_ONE_FOLDER = 100  # of those in one folder of an inbox, when there are too many in all
MATCHES = 20_000  # with a roster, since one person may send several files
ARCHIVES_OPENED = 10  # in one folder, to look for its solver; more are taken for data
ENTRY_FILES = 1_000
ENTRY_FOLDERS = 1_000
ENTRY_BYTES = 32 * 2**20
ARCHIVE_BYTES = 128 * 2**20  # with what is left out of the entry, such as .git
LISTED_NAMES = 100_000  # likewise
LISTED_BYTES = 16 * 2**20  # of those names together
HASHED_BYTES = 4 * 2**30  # with what is left out
TAR_HEADER_BYTES = 32 * 2**10  # of one member's long name and attributes
TAR_LISTING_S = 20
SETTINGS_BYTES = 4 * 2**20  # of an entry.yaml
SETTINGS_VALUES = 50_000
PARAMS_LENGTH = 1_000_000  # characters, of all together
FLAGS_LENGTH = 10_000  # likewise
PATTERNS_LENGTH = 100_000  # likewise, of `exclude` or of `keep`
WILDCARD_STEPS = 2**31  # the length of the patterns with wildcards, times that of the names
PATH_BYTES = 1_000
FILE_NAME_BYTES = 255  # of one part of a path, on most file systems
NAME_LENGTH = 100
UPLOAD_BYTES = ENTRY_BYTES  # of what is sent to a server

WORD_LETTERS = 100
LIST_LINES = 5_000_000  # of a word list
LIST_LINE_LENGTH = 1_000_000
LIST_JSON_VALUES = 20_000_000
LIST_BYTES = 128 * 2**20  # after decompression

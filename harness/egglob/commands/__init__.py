"""A module or a folder for each command: the work, a record of its result, and its wording."""

"""A problem: a folder with a scorer, whose entries are ordinary programs."""

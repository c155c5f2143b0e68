"""The call that all games share: a puzzle, a dictionary, slots for the answer, and storage."""

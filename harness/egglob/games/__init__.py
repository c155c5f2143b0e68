"""The games, and the interface between a game and the judge."""

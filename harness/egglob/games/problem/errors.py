"""The ways in which a call of problem.py fails."""


class IllegalAnswerError(Exception):
    """`score` raised ValueError."""


class ScorerError(Exception):
    """The problem's code crashed, hung, or returned what it must not."""

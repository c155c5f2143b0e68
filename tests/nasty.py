"""Names and text that must stay text."""

NAMES = [
    "Zoë, 王",
    "NA",
    "007",
    "=1+1",
    "<b>x</b>",
    "[red]x",
    "$a_b$",
    "$\\bad{$",
    "a|*b*",
    "../up",
]
NASTY = "</script></pre><img src=x onerror=console.error(1)> \x1b[2J {{ 7*7 }}"

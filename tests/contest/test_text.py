"""Valid UTF-8 is UTF-8, whatever it looks like."""

from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

from egglob.execution.build.source_text import normalise_source
from egglob.inputs.text import text_of


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff")))
@example("name: Boggle王")
@example("aa\nab\nad\nae")
@example("퀴\n")
def test_text_saved_as_utf_8_reads_back_the_same(text):
    saved = f" {text}".encode()
    assert text_of(saved, Path("any.txt")).encode() == saved
    assert normalise_source("any.py", saved) == saved

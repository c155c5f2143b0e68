"""Write the page on which people play word ladders."""

from pathlib import Path

from egglob.games.ladder.chains import FEWEST_WORDS
from egglob.games.ladder.offering import USUAL_LETTERS, is_bundled, make_chain, withheld_from
from egglob.games.pages.writer import write_page
from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.reader import BUNDLED_NOTICE, PLAIN_LETTERS


def write_ladder_page(path: Path, allowed: Dictionary, common: Dictionary) -> None:
    """Puzzles are made of `common` words, and a player may use any that is `allowed`."""
    make_chain(None, FEWEST_WORDS, 0, allowed, common)  # or there is nothing to play
    bundled = is_bundled(allowed)
    write_page(
        path,
        "ladder",
        [Path(__file__).with_name("page")],
        # Each word once: the common ones in capitals.
        words=" ".join(word if word in common.word_set else word.lower() for word in allowed.words),
        settings={
            "withheld": sorted(withheld_from(allowed)),
            "letters": USUAL_LETTERS if bundled else None,
            "plainLetters": PLAIN_LETTERS,
        },
        notice=BUNDLED_NOTICE.read_text() if bundled else "",
    )

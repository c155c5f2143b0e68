"""What a release offered keeps working. A line may be added to the fixture, but never removed."""

from pathlib import Path

from public_interface import public_interface

RELEASED = Path(__file__).with_name("fixtures") / "public-interface.txt"


def test_all_that_was_released_is_still_there(arena):
    released = set(RELEASED.read_text().splitlines())
    assert sorted(released - set(public_interface())) == []

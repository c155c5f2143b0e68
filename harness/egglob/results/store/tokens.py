"""The tokens by which a server knows the people on its roster. Only their hashes are stored."""

import hashlib
import secrets
import sqlite3
from typing import NamedTuple


class Sender(NamedTuple):
    number: int  # the competitor's
    key: str
    name: str


def has_token(database: sqlite3.Connection, key: str) -> bool:
    return bool(database.execute("SELECT 1 FROM tokens WHERE key = ?", [key]).fetchone())


def new_token(database: sqlite3.Connection, key: str) -> str:
    """Make one, in place of any that they had."""
    token = f"egg_{secrets.token_hex(16)}"  # no spreadsheet takes it for a number or a formula
    database.execute("REPLACE INTO tokens (key, sha256) VALUES (?, ?)", (key, _hash(token)))
    return token


def sender_with(database: sqlite3.Connection, token: str) -> Sender | None:
    """Whose it is, if they are still on the roster."""
    found = database.execute(
        "SELECT id, key, name FROM tokens JOIN competitors USING (key) WHERE sha256 = ? AND listed",
        [_hash(token)],
    ).fetchone()
    return Sender(*found) if found else None


def _hash(token: str) -> str:
    """A token is too long to guess, so it needs no salt and no slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()

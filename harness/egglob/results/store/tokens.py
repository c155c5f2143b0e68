"""The tokens by which a server knows who sends an upload."""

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
    """Issue a competitor a token, replacing any earlier one. Only its hash is stored."""
    token = f"egg_{secrets.token_hex(16)}"  # no spreadsheet takes it for a number or a formula
    database.execute("REPLACE INTO tokens (key, sha256) VALUES (?, ?)", (key, _token_hash(token)))
    return token


def sender_with(database: sqlite3.Connection, token: str) -> Sender | None:
    """The owner of a token, if they are still on the roster."""
    found = database.execute(
        "SELECT id, key, name FROM tokens JOIN competitors USING (key) WHERE sha256 = ? AND listed",
        [_token_hash(token)],
    ).fetchone()
    return Sender(*found) if found else None


def site_id(database: sqlite3.Connection) -> str:
    """A short public name for this run, which another run is unlikely to have."""
    [(key,)] = database.execute("SELECT salt_key FROM contest")
    return _token_hash(f"site {key}")[:12]


def _token_hash(token: str) -> str:
    """Hash a token. It is too long to guess, so it needs no salt and no slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()

"""Read YAML into a schema, and remember the line of every value.

Every scalar stays text until the schema asks for a number, so `no`, `007` and `NULL` are safe.
PyYAML only parses: its composer refuses an anchor that is set twice, which YAML allows, and in
6.0.2 it crashes on deep nesting.
"""

import contextlib
import itertools
import types
import typing
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import pydantic
import yaml

from egglob.errors import InputError
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import read_text
from egglob.model import digest_of

Schema = TypeVar("Schema", bound=pydantic.BaseModel)
Key = str | int
KeyPath = tuple[Key, ...]  # the keys that lead to a value

MOST_BYTES = 8 * 2**20
MOST_DEPTH = 20
MOST_VALUES = 1_000_000  # with every alias expanded
_MOST_TAGS = 1000  # the parser compares each with all the others

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_EXPECTED = {
    "list_type": "must be a list, with `- ` before each item",
    "string_type": "must be a single value",
    "dict_type": "must be a set of `key: value` lines",
    "model_type": "must be a set of `key: value` lines",
    "float_parsing": "must be a number",
    "int_parsing": "must be a whole number",
    "too_short": "is empty",
}


@dataclass(slots=True)
class _Node:
    line: int
    value: Any
    children: dict[Key, "_Node"] = field(default_factory=dict)
    size: int = 1  # of the values in it, with every alias expanded


class YamlFile:
    """A parsed YAML file, whose errors give the file and the line."""

    def __init__(self, path: Path, text: str | None = None, most_values: int = MOST_VALUES) -> None:
        self.path, self.mistakes, self._most_values = path, Mistakes(), most_values
        self._anchors: dict[str, _Node] = {}
        text = read_text(path, MOST_BYTES) if text is None else text
        if text.count("%TAG") > _MOST_TAGS:
            raise self._error(1, "YAML tags are not read; remove the %TAG lines")
        try:
            self._root = self._read_document(yaml.parse(text, LOADER))
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, text.split("\n")) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, max(0, text.find(chr(error.character)))) + 1
            raise self._error(line, "there is a control character") from None

    def digest(self) -> str:
        """A hash of the values, whatever the layout and comments."""
        return digest_of(self._root.value)

    def read_as(self, schema: type[Schema]) -> Schema:
        """Validate the whole file, and raise one InputError for all its mistakes."""
        content = self.read_valid_part(schema)
        self.mistakes.raise_any()
        return content

    def read_valid_part(self, schema: type[Schema]) -> Schema:
        """Validate the file, recording each mistake and dropping the item or key that has it."""
        is_retry = False
        while True:
            try:
                return schema.model_validate(self._root.value or {})
            except pydantic.ValidationError as failure:
                errors = _errors_to_report(failure)
            for error in [] if is_retry else errors:  # later errors come from what was dropped
                line = self.line_of(*error["loc"])
                self.mistakes.add(str(self._error(line, _explain(schema, error))), line)
            rest = _pruned(self._root, {_enclosing_item(error["loc"]) for error in errors})
            if rest.value == self._root.value:
                self.mistakes.raise_any()
            self._root, is_retry = rest, True

    def line_of(self, *keys: Key) -> int:
        node = self._root
        for key in keys:
            node = node.children.get(key, node)
        return node.line

    @contextlib.contextmanager
    def locating_errors(self, *keys: Key) -> Iterator[None]:
        """Put this value's file and line before any input or file error in the block."""
        try:
            yield
        except InputError as error:
            raise self._error(self.line_of(*keys), str(error)) from None
        except OSError as error:
            raise self._error(self.line_of(*keys), f"{error.filename}: {error.strerror}") from None

    @contextlib.contextmanager
    def collecting_errors(self, *keys: Key) -> Iterator[None]:
        """Like `locating_errors`, but record the error in `mistakes` and go on after the block."""
        try:
            with self.locating_errors(*keys):
                yield
        except InputError as error:
            self.mistakes.add(str(error), self.line_of(*keys))

    def _read_document(self, events: Iterator[yaml.Event]) -> _Node:
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        documents = (self._read_node(next(events), events, 0) for _ in starts)
        filled = list(itertools.islice((d for d in documents if d.value is not None), 2))
        if len(filled) > 1:
            raise self._error(filled[1].line, "a second YAML document begins here")
        return filled[0] if filled else _Node(1, None)

    def _read_node(self, event: Any, events: Iterator[yaml.Event], depth: int) -> _Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                problem = f"*{event.anchor} has no anchor; quote it if it is a pattern"
                raise self._error(line, problem)
            return self._anchors[event.anchor]
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self._error(line, f"YAML tags such as {event.tag} are not read; quote the value")
        if depth > MOST_DEPTH:
            raise self._error(line, f"the nesting is over the limit of {MOST_DEPTH} levels")
        if isinstance(event, yaml.ScalarEvent):
            if "\0" in event.value:
                raise self._error(line, "there is a NUL character")
            node = _Node(line, event.value if event.value or event.style else None)
            node.size += len(event.value) // 100  # or aliases could multiply a long one
        else:
            node = self._read_collection(event, events, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _read_collection(self, start: Any, events: Iterator[yaml.Event], depth: int) -> _Node:
        node = _Node(start.start_mark.line + 1, None)
        items = []
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            items.append(self._read_node(event, events, depth + 1))
            node.size += items[-1].size
            if node.size > self._most_values:
                limit = f"the limit of {self._most_values:,} values"
                raise self._error(node.line, f"with its aliases, this is over {limit}")
        if isinstance(start, yaml.SequenceStartEvent):
            node.children = dict(enumerate(items))
            node.value = [item.value for item in items]
        else:
            node.children = self._read_mapping(items[::2], items[1::2])
            node.value = {key: child.value for key, child in node.children.items()}
        return node

    def _read_mapping(self, keys: list[_Node], values: list[_Node]) -> dict[Key, _Node]:
        pairs: dict[Key, _Node] = {}
        for key, value in zip(keys, values, strict=True):
            if not isinstance(key.value, str):
                raise self._error(key.line, "a key must be plain text")
            if key.value in pairs:
                first = pairs[key.value].line
                cure = "; put both in one list" if isinstance(value.value, list) else ""
                problem = f"{key.value!r} is repeated; it was on line {first}{cure}"
                raise self._error(key.line, problem)
            pairs[key.value] = _Node(key.line, value.value, value.children)
        if merged := pairs.pop("<<", None):
            for base in merged.children.values() if isinstance(merged.value, list) else [merged]:
                if not isinstance(base.value, dict):
                    raise self._error(merged.line, "<< needs a set of `key: value` lines")
                for key_name, child in base.children.items():
                    pairs.setdefault(key_name, child)
        return pairs

    def _syntax_error(self, error: yaml.MarkedYAMLError, lines: list[str]) -> InputError:
        mark = error.problem_mark or error.context_mark
        line = min(mark.line + 1, len(lines)) if mark else 1
        problem = f"this is not valid YAML: {error.problem}"
        if error.context_mark and error.context_mark.line + 1 != line:
            problem += f", {error.context} from line {error.context_mark.line + 1}"
        if lines[line - 1].lstrip(" ").startswith("\t"):
            problem += "; indent with spaces, not tabs"
        elif lines[line - 1].lstrip(" -").startswith("*"):
            problem += "; put quotes round a pattern that begins with *"
        elif "alias" in problem:
            problem += "; put quotes round a value that begins with *"
        return self._error(line, problem)

    def _error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}:{line}: {problem}")


def validated(schema: type[Schema], values: object) -> Schema:
    """Check keys that come from elsewhere than a file, such as the command line."""
    try:
        return schema.model_validate(values)
    except pydantic.ValidationError as failure:
        raise InputError(_explain(schema, _errors_to_report(failure)[0])) from None


def _errors_to_report(failure: pydantic.ValidationError) -> list[Any]:
    """Pydantic's errors, less each missing key that is probably just misspelt."""
    errors = failure.errors()
    misspelt = {error["loc"][:-1] for error in errors if error["type"] == "extra_forbidden"}
    return [e for e in errors if e["type"] != "missing" or e["loc"][:-1] not in misspelt]


def _enclosing_item(key_path: KeyPath) -> KeyPath:
    """The path of the innermost list item that has keys, or else of the top-level key."""
    items = [at for at, key in enumerate(key_path) if isinstance(key, int)]
    with_keys = [at for at in items if at + 1 < len(key_path) and isinstance(key_path[at + 1], str)]
    return key_path[: max(with_keys + items[:1], default=0) + 1]


def _pruned(node: _Node, key_paths: Collection[KeyPath]) -> _Node:
    """A copy of the tree without the values at these paths."""
    below: dict[Key, list[KeyPath]] = {}
    for key, *rest in filter(None, key_paths):
        below.setdefault(key, []).append(tuple(rest))
    if not below.keys() & node.children.keys():
        return node
    kept = {
        key: _pruned(child, below.get(key, []))
        for key, child in node.children.items()
        if () not in below.get(key, [])
    }
    if isinstance(node.value, list):
        return _Node(node.line, [c.value for c in kept.values()], dict(enumerate(kept.values())))
    return _Node(node.line, {key: child.value for key, child in kept.items()}, kept)


def _explain(schema: type[pydantic.BaseModel], error: Any) -> str:
    """Reword one of Pydantic's errors for the user."""
    names = [key for key in error["loc"] if isinstance(key, str) and key != "[key]"]
    name = names[-1] if names else "the file"
    if error["type"] == "extra_forbidden":
        return f"unknown key {name!r}; {did_you_mean(name, _keys_at(schema, names[:-1]))}"
    if error["type"] == "missing":
        return f"`{name}` is missing"
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    problem = _EXPECTED.get(error["type"]) or error["msg"].replace("Input should", "must")
    found = f", not {error['input'][:40]!r}" if isinstance(error["input"], str) else ""
    return f"{name} {problem}{found}"


def _keys_at(schema: Any, names: list[str]) -> list[str]:
    for name in names:
        schema = schema.model_fields[name].annotation
        while parts := typing.get_args(schema):  # look inside lists and optional values
            schema = next(part for part in parts if part is not types.NoneType)
    return list(schema.model_fields)


_MOST_SHOWN = 50


class Mistakes:
    def __init__(self) -> None:
        self._lines: dict[str, int] = {}  # each message, and its line number

    def __bool__(self) -> bool:
        return bool(self._lines)

    def add(self, message: str, line: int) -> None:
        self._lines[message] = line

    def raise_any(self) -> None:
        messages = sorted(self._lines, key=self._lines.__getitem__)
        if len(messages) == 1:
            raise InputError(messages[0])
        if messages:
            more = [f"and {len(messages) - _MOST_SHOWN:,} more"] if messages[_MOST_SHOWN:] else []
            heading = f"there are {len(messages):,} mistakes:"
            raise InputError("\n  ".join([heading, *messages[:_MOST_SHOWN], *more]))

"""The keys that an entry.yaml or a contest file may set for an entry."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from egglob.execution.build.languages import BY_NAME
from egglob.inputs import limits
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.values import Name, Section, as_list
from egglob.model import Entry, Source


def clean_params(params: dict[str, str]) -> dict[str, str]:
    """Check the params, and put their names in capitals for the environment."""
    cleaned = {name.upper(): value for name, value in params.items()}
    for name, value in params.items():
        if not re.fullmatch(r"\w{1,100}", name, re.ASCII):
            raise ValueError(f"the param {name!r} must be named with letters, digits and _")
        if len(value) > 10_000 or "\0" in value:
            raise ValueError(f"the param {name!r} must be text of at most 10,000 characters")
    if sum(map(len, [*params, *params.values()])) > limits.PARAMS_LENGTH:
        raise ValueError(f"params are limited to {limits.PARAMS_LENGTH:,} characters in all")
    if len(cleaned) < len(params):
        raise ValueError("two params differ only in the case of their names")
    return cleaned


def _at_most(length: int, kind: str) -> AfterValidator:
    def checked(texts: list[str]) -> list[str]:
        if sum(map(len, texts)) > length:
            raise ValueError(f"{kind} are limited to {length:,} characters in all")
        return texts

    return AfterValidator(checked)


def _known_language(name: str) -> str:
    if name not in BY_NAME:
        raise ValueError(f"unknown language {name!r}; {did_you_mean(name, BY_NAME)}")
    return name


def _tidy_path(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).as_posix()


RelativePath = Annotated[str, AfterValidator(_tidy_path)]
Patterns = Annotated[
    list[RelativePath], BeforeValidator(as_list), _at_most(limits.PATTERNS_LENGTH, "patterns")
]
Dialect = Annotated[Literal["classic-mac"], BeforeValidator(lambda v: str(v).lower())]
Params = Annotated[dict[str, str], AfterValidator(clean_params)]


class EntrySettings(Section):
    name: Name | None = None
    params: Params = Field(default={})
    language: Annotated[str, AfterValidator(_known_language)] | None = None
    dialect: Dialect | None = None
    main: RelativePath | None = None
    exclude: Patterns = Field(default=[])
    keep: Patterns = Field(default=[])
    flags: Annotated[
        list[str],
        BeforeValidator(lambda v: v.split() if isinstance(v, str) else v),
        _at_most(limits.FLAGS_LENGTH, "flags"),
    ] = Field(default=[])


class EntryFile(EntrySettings):
    author: Name | None = None


class EntrySection(EntrySettings):
    shorthand = "path"
    path: str = Field(min_length=1)


def runnable(entry: Entry, function: str) -> Entry:
    """Add a main file to an entry that is an installed package's function, so it can be saved."""
    source = entry.source
    if source.language != "python" or source.main in source.files:
        return entry
    module, _, attribute = source.main.partition(":")
    main = f"import {module}\n\n{function} = {module}.{attribute}\n".encode()
    return replace(entry, source=Source("python", {**source.files, "entry.py": main}, "entry.py"))


def build_keys(source: Source) -> dict[str, object]:
    """The keys of an entry.yaml or contest file that build this source the same way again."""
    keys = {"language": source.language, "main": source.main, "dialect": source.dialect}
    keep = ["*"] if any("/" in file for file in source.files) else []
    return without_empty({**keys, "keep": keep, "flags": list(source.flags)})


def without_empty(keys: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in keys.items() if value not in (None, "", [], {})}

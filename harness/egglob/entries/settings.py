"""What an entry.yaml or a contest file may say of an entry."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from egglob.execution.build.languages import BY_NAME
from egglob.inputs import limits
from egglob.inputs.section import Section
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.values import Name, as_list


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


def _few_enough(flags: list[str]) -> list[str]:
    if sum(map(len, flags)) > limits.FLAGS_LENGTH:
        raise ValueError(f"flags are limited to {limits.FLAGS_LENGTH:,} characters in all")
    return flags


def _known_language(name: str) -> str:
    if name not in BY_NAME:
        raise ValueError(f"unknown language {name!r}; {did_you_mean(name, BY_NAME)}")
    return name


def _tidy_path(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).as_posix()


RelativePath = Annotated[str, AfterValidator(_tidy_path)]
Params = Annotated[dict[str, str], AfterValidator(clean_params)]


class EntrySettings(Section):
    name: Name | None = None
    params: Params = Field(default={})
    language: Annotated[str, AfterValidator(_known_language)] | None = None
    dialect: Annotated[Literal["classic-mac"], BeforeValidator(lambda v: str(v).lower())] | None = (
        None
    )
    main: RelativePath | None = None
    exclude: Annotated[list[RelativePath], BeforeValidator(as_list)] = Field(default=[])
    keep: Annotated[list[RelativePath], BeforeValidator(as_list)] = Field(default=[])
    flags: Annotated[
        list[str],
        BeforeValidator(lambda v: v.split() if isinstance(v, str) else v),
        AfterValidator(_few_enough),
    ] = Field(default=[])


class EntryFile(EntrySettings):
    author: Name | None = None


class EntrySection(EntrySettings):
    shorthand = "path"
    path: str = Field(min_length=1)

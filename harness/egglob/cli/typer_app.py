"""A Typer app whose commands can take the records and options of options.py."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from inspect import Parameter
from typing import Annotated, Any, get_args

import typer

from egglob.errors import InputError
from egglob.options import Help, signature_of


def pairs(settings: list[str]) -> dict[str, str]:
    if bare := [setting for setting in settings if "=" not in setting]:
        raise InputError(f"{bare[0]!r} must be written NAME=VALUE")
    return dict(setting.split("=", 1) for setting in settings)


def _distinct_pairs(settings: list[str]) -> dict[str, str]:
    if len(pairs(settings)) < len(settings):
        raise InputError("a --param is given twice; list its choices once, as in mode=a,b")
    return pairs(settings)


def _percentage(text: str) -> float:
    try:
        return float(text.removesuffix("%"))
    except ValueError:
        raise InputError(f"{text!r} must be a percentage, such as 2%") from None


#: By metavar, the type that Typer is to give, and what turns that into the field's own.
_READERS: dict[str | None, tuple[Any, Callable[[Any], object]]] = {
    "NAME=VALUE": (list[str], pairs),
    "NAME=VALUES": (list[str], _distinct_pairs),
    "PERCENT": (str, _percentage),
    "[PUZZLE]": (list[str], "\n".join),
    **dict.fromkeys(["ENTRY", "OLD", "NEW", "FILE", "FILE.json", "FILE.png"], (str, str)),
    **dict.fromkeys(["[M-]N", "NAME|PATH"], (str, str)),
}


class App(typer.Typer):
    def command(self, *arguments: Any, **keywords: Any) -> Callable[[Any], Any]:
        register = super().command(*arguments, **keywords)
        return lambda function: register(_for_typer(function))


def _for_typer(function: Callable[..., None]) -> Callable[..., None]:
    """The function with each `Help` made Typer's, and with the fields of any `request` laid out."""
    own = dict(inspect.signature(function).parameters)
    record = own.pop("request").annotation if "request" in own else None
    fields = signature_of(record).parameters if is_dataclass(record) else {}
    parameters = {**fields, **own}
    helps = {name: found for name in parameters if (found := _help_of(parameters[name]))}

    @functools.wraps(function)
    def command(**given: Any) -> None:
        for name, found in helps.items():
            if found.metavar in _READERS and given[name] is not None:
                given[name] = _READERS[found.metavar][1](given[name])
        if record:
            given["request"] = record(**{name: given.pop(name) for name in fields})
        function(**given)

    translated = [
        _translated(parameter, helps[name], name in fields) if name in helps else parameter
        for name, parameter in parameters.items()
    ]
    keywords = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in translated]
    vars(command)["__signature__"] = inspect.Signature(keywords)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
    return command


def _help_of(parameter: Parameter) -> Help | None:
    return next((part for part in get_args(parameter.annotation) if isinstance(part, Help)), None)


def _translated(parameter: Parameter, found: Help, is_field: bool) -> Parameter:
    kind = get_args(parameter.annotation)[0]
    if found.metavar in _READERS:
        kind = _READERS[found.metavar][0] | None
    if is_field and parameter.kind is not Parameter.KEYWORD_ONLY and not found.flag:
        info = typer.Argument(metavar=found.metavar, help=found.text)
    else:
        flag = found.flag or f"--{parameter.name.replace('_', '-')}"
        info = typer.Option(flag, metavar=found.metavar, help=found.text)
    return parameter.replace(annotation=Annotated[kind, info])

"""Checks a call's keywords, and spells them as flags."""

from __future__ import annotations

import difflib
import functools
import inspect
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, Union, cast

from pyspark.sql import DataFrame

from overlap import _keywords
from overlap._keywords import Location

if TYPE_CHECKING:
    from typing_extensions import Unpack

F = TypeVar("F", bound=Callable[..., Any])

_JOINED = {"names", "order_by"}
_OF_COLUMNS = {"key", "columns", "ignore", "rename", "tolerance"}
# With no flag, these would take a default. An empty key or list of columns is refused in Java.
_IF_EMPTY = {"normalize": "none", "key": "", "columns": ""}


def checked(function: F) -> F:
    """Checks and lists the keywords of the class that `**keywords` is annotated with."""
    name = function.__annotations__["keywords"].removeprefix("Unpack[").removesuffix("]")
    allowed: dict[str, Any] = getattr(_keywords, name.rpartition(".")[2]).__annotations__
    signature = inspect.signature(function)
    own = list(signature.parameters.values())[:-1]

    @functools.wraps(function)
    def call(*arguments: object, **keywords: object) -> object:
        for keyword, value in keywords.items():
            if keyword in allowed:
                if value is not None and isinstance(value, bool) != (allowed[keyword] is bool):
                    wanted = "True or False" if allowed[keyword] is bool else "a value"
                    raise TypeError(f"{keyword} takes {wanted}, not {type_name(value)}.")
            elif keyword not in signature.parameters or keyword == "keywords":
                near = difflib.get_close_matches(keyword, allowed, 1)
                advice = f" Did you mean {near[0]!r}?" if near else ""
                if keyword.startswith("input"):
                    advice = " Give that input as overlap.Input(source, ...)."
                raise TypeError(f"{function.__qualname__}() has no keyword {keyword!r}.{advice}")
        return function(*arguments, **keywords)

    kind = inspect.Parameter.KEYWORD_ONLY
    listed = [inspect.Parameter(keyword, kind, default=None) for keyword in allowed]
    vars(call)["__signature__"] = signature.replace(parameters=own + listed)
    return cast(F, call)


class Input:
    """An input with its own format, key or normalization, which replace those of the call.

    `name` is what messages, reports and pages call a DataFrame.
    """

    @checked
    def __init__(
        self,
        source: DataFrame | Location,
        *,
        name: str | None = None,
        **keywords: Unpack[_keywords.Reading],
    ) -> None:
        if name is not None and not isinstance(source, DataFrame):
            raise TypeError("name is for a DataFrame. To label paths in compare(), use names.")
        self.source = source
        self.name = name
        self.keywords = keywords


Source = Union[DataFrame, Location, Input]


def flags(keywords: Mapping[str, object], prefix: str = "") -> list[str]:
    """The flags for these keywords. Each holds its value, so no value is taken for a flag."""
    spelled = []
    for keyword, value in keywords.items():
        plain = keyword.removeprefix("left_").removeprefix("right_")
        flag = "--" + prefix + keyword.replace("_", "-")
        if value is True:
            spelled.append(flag)
        elif value is False and plain == "header":
            spelled.append(flag.removesuffix("header") + "no-header")
        elif value is not False and value is not None:
            spelled += [f"{flag}={text}" for text in _values(plain, value)]
    return spelled


def text(what: str, value: object) -> str:
    """One value, as it would be typed."""
    if isinstance(value, (str, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, numbers.Number):
        return str(value).lower()
    raise TypeError(f"{what} takes text, a number or a path, not {type_name(value)}.")


def type_name(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")


def _values(keyword: str, value: object) -> list[str]:
    if isinstance(value, Mapping):
        is_rename = keyword == "rename"
        return [
            f"{_name(keyword, name)}={_name(keyword, each) if is_rename else text(keyword, each)}"
            for name, each in value.items()
        ]
    if not isinstance(value, (list, tuple, range)):
        return [text(keyword, value)]
    if not value:
        return [_IF_EMPTY[keyword]] if keyword in _IF_EMPTY else []
    return _listed(keyword, value)


def _listed(keyword: str, values: Iterable[object]) -> list[str]:
    if keyword in _JOINED:
        return [",".join(text(keyword, value) for value in values)]
    spell = text if keyword in ("rename", "tolerance") else _name
    return [spell(keyword, value) for value in values]


def _name(keyword: str, value: object) -> str:
    """A column's name is quoted if it holds a character at which the flag's value is split."""
    name = text(keyword, value)
    needs_quotes = keyword in _OF_COLUMNS and "`" not in name and ("," in name or "=" in name)
    return f"`{name}`" if needs_quotes else name

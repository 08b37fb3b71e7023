"""Runs a command in the JVM of a session, and raises its errors."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from overlap import _session
from overlap._arguments import Input, Source, flags, text
from overlap._errors import GuardError, OverlapError, OverlapWarning, UsageError

_WARNING = "Warning: "
_USERS_FRAME = 4  # Above run() are the public function and its check of keywords.


class Call:
    """An instance of the Java class PythonCall, on the given session or else the running one."""

    def __init__(self, spark: SparkSession | None) -> None:
        self.spark = spark or _session.active()
        self.java: Any = _session.call_class(self.spark)(self.spark._jsparkSession)

    def raise_failure(self) -> None:
        exit_code, message = self.java.exitCode(), self.java.message()
        if exit_code == 3:
            tripped = GuardError(message)
            tripped.report = json.loads(self.java.reportJson())
            raise tripped
        if exit_code != 0:
            raise (UsageError if exit_code == 2 else OverlapError)(message)

    def printed_json(self) -> dict[str, Any]:
        printed: dict[str, Any] = json.loads(self.java.printed())
        return printed


def run(
    command: str,
    keywords: Mapping[str, Any],
    inputs: Sequence[Source] = (),
    *,
    saved: Sequence[object] = (),
    flagged: Sequence[tuple[str, Source]] = (),
) -> Call:
    """Runs `overlap COMMAND SAVED... INPUTS...`. The `flagged` inputs each follow their flag."""
    named = [("", each) for each in inputs] + list(flagged)
    sources: list[Any] = [each.source if isinstance(each, Input) else each for _, each in named]
    sessions = [each.sparkSession for each in sources if _is_frame(each)]
    call = Call(keywords.get("spark") or next(iter(sessions), None))

    options = flags({name: value for name, value in keywords.items() if name != "spark"})
    positional = [text("A saved file", each) for each in saved]
    for number, (flag, each) in enumerate(named, 1):
        argument = _argument(call, number, each)
        if flag:
            options.append(f"--{flag}={argument}")
        else:
            positional.append(argument)
        if isinstance(each, Input):
            options += flags(each.keywords, f"input{number}-")

    call.java.run([*command.split(), *options, "--", *positional])
    for line in call.java.summary().split("\n"):
        if line.startswith(_WARNING):
            warnings.warn(line.removeprefix(_WARNING), OverlapWarning, stacklevel=_USERS_FRAME)
    call.raise_failure()
    return call


def _argument(call: Call, number: int, given: Any) -> str:
    source: Any = given.source if isinstance(given, Input) else given
    if _is_frame(source):
        _session.call_class(source.sparkSession)
        name = given.name if isinstance(given, Input) else None
        return str(call.java.attach(name or f"DataFrame {number}", source._jdf))
    if isinstance(source, str) or hasattr(source, "__fspath__"):
        return text("An input", source)
    kind = f"{type(source).__module__}.{type(source).__name__}".removeprefix("builtins.")
    raise TypeError(
        f"Input {number} is a {kind}. Give a Spark DataFrame, a path or an overlap.Input, each as"
        " an argument of its own."
    )


def _is_frame(source: object) -> bool:
    # In PySpark 3.5, the DataFrame of a Connect client is of an unrelated class.
    return isinstance(source, DataFrame) or type(source).__module__.endswith("connect.dataframe")

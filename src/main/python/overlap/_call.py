"""Runs a command in the JVM of a session, and raises its errors."""

from __future__ import annotations

import contextlib
import json
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from overlap import _session
from overlap._arguments import Input, Source, flags, text, type_name
from overlap._errors import GuardError, OverlapError, OverlapWarning, UsageError

_WARNING = "Warning: "
_PATHS = ("output", "rest", "report", "html", "history", "like")
_BY_NAME = ("table", "jdbc")
_USERS_FRAME = 4  # Above run() are the public function and its check of keywords.


class Call:
    """An instance of the Java class PythonCall, on the given session or else the running one."""

    def __init__(self, spark: SparkSession | None) -> None:
        self.spark = spark or _session.active()
        self.java: Any = _session.call_class(self.spark)(self.spark._jsparkSession)

    def check_folder(self, paths: Sequence[str]) -> None:
        """Refuses a relative path that Python and the JVM would take for different files."""
        relative = [path for path in paths if not os.path.isabs(path) and ":/" not in path]
        folder = self.java.localWorkingFolder() if relative else None
        if folder is not None and os.path.realpath(folder) != os.path.realpath(os.getcwd()):
            raise UsageError(
                f"Spark would look for {relative[0]} in {folder}, where it started, and Python is"
                f" now in {os.getcwd()}. Give an absolute path."
            )

    def saved_file(self, location: object) -> str:
        path = text("A saved file", location)
        self.check_folder([path])
        return path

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
    named = [
        (flag, each if isinstance(each, Input) else Input(each))
        for flag, each in [*(("", each) for each in inputs), *flagged]
    ]
    frames: list[Any] = [each.source for _, each in named if _is_frame(each.source)]
    sessions = (frame.sparkSession for frame in frames)
    call = Call(keywords.get("spark") or next(sessions, None))

    options = flags({name: value for name, value in keywords.items() if name != "spark"})
    positional = [call.saved_file(each) for each in saved]
    paths = [text(name, keywords[name]) for name in _PATHS if keywords.get(name)]
    for number, (flag, each) in enumerate(named, 1):
        argument = _argument(call, number, each)
        if not _is_frame(each.source) and _format(number, each, keywords) not in _BY_NAME:
            paths.append(argument)
        if flag:
            options.append(f"--{flag}={argument}")
        else:
            positional.append(argument)
        options += flags(each.keywords, f"input{number}-")

    call.check_folder(paths)
    try:
        call.java.run([*command.split(), *options, "--", *positional])
    except BaseException:
        # After Ctrl-C the JVM would go on, and could publish the result.
        with contextlib.suppress(Exception):
            call.java.cancel()
        raise
    for line in call.java.summary().split("\n"):
        if line.startswith(_WARNING):
            warnings.warn(line.removeprefix(_WARNING), OverlapWarning, stacklevel=_USERS_FRAME)
    call.raise_failure()
    return call


def _argument(call: Call, number: int, given: Input) -> str:
    source: Any = given.source
    if _is_frame(source):
        _session.call_class(source.sparkSession)
        return str(call.java.attach(given.name or f"DataFrame {number}", source._jdf))
    if isinstance(source, str) or hasattr(source, "__fspath__"):
        return text("An input", source)
    raise TypeError(
        f"Input {number} is a {type_name(source)}. Give a Spark DataFrame, a path or an"
        " overlap.Input, each as an argument of its own."
    )


def _format(number: int, given: Input, keywords: Mapping[str, Any]) -> str:
    of_side = keywords.get("left_format" if number == 1 else "right_format")
    return str(given.keywords.get("format") or of_side or keywords.get("format")).lower()


def _is_frame(source: object) -> bool:
    # In PySpark 3.5, the DataFrame of a Connect client is of an unrelated class.
    return isinstance(source, DataFrame) or type(source).__module__.endswith("connect.dataframe")

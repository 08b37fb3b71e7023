"""The `overlap` command, which runs the jar through the spark-submit of the user's PySpark."""

from __future__ import annotations

import contextlib
import ctypes
import glob
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from pyspark.find_spark_home import _find_spark_home

from overlap._errors import UsageError
from overlap._session import jar_for

_CONF = Path(__file__).absolute().parent / "conf"
_LISTS = ("--jars", "--packages", "--repositories")
_VARIABLES = {"OVERLAP_MASTER": "--master", "OVERLAP_MEMORY": "--driver-memory"}
_END_MARK = b"Overlap has ended."  # StandardStreams.java prints it.
_PR_SET_PDEATHSIG = 1


def main() -> int:
    _fill_closed_streams()
    try:
        home = Path(_find_spark_home())  # type: ignore[no-untyped-call]
        jar = jar_for(_spark_version(home))
        submit_options, arguments = _split(sys.argv[1:])
    except UsageError as mistake:
        print(f"overlap: {mistake}", file=sys.stderr)
        return 2
    # In cluster mode, the result and the exit code would stay with the driver.
    command = [str(home / "bin" / "spark-submit"), "--deploy-mode", "client", *submit_options]
    is_verbose = not {"-v", "--verbose"}.isdisjoint(arguments)
    return _run([*command, str(jar), *arguments], home, is_verbose=is_verbose)


def _fill_closed_streams() -> None:
    """Other files would take their numbers. Each is opened the wrong way, so using it fails."""
    for number, stream in enumerate((sys.stdin, sys.stdout, sys.stderr)):
        if stream is None:
            os.dup2(os.open(os.devnull, os.O_RDONLY if number else os.O_WRONLY), number)
            os.set_inheritable(number, True)


def _spark_version(home: Path) -> str:
    """SPARK_HOME may name another Spark than the installed PySpark."""
    for core in home.glob("jars/spark-core_*.jar"):
        return core.stem.split("-")[2]
    raise UsageError(f"There is no Spark in {home}. Correct SPARK_HOME, or unset it.")


def _split(given: list[str]) -> tuple[list[str], list[str]]:
    """The options that spark-submit must know before the JVM starts, and Overlap's arguments."""
    options = [
        word
        for variable, flag in _VARIABLES.items()
        if os.environ.get(variable)
        for word in (flag, os.environ[variable])
    ]
    lists: dict[str, list[str]] = {}
    arguments = []
    words = iter(given)
    for word in words:
        flag, has_value, value = word.partition("=")
        if word == "--":
            arguments += [word, *words]
        elif flag in (*_LISTS, "--conf"):
            value = value if has_value else next(words, "")
            if flag == "--conf":
                is_sparks = value.startswith("spark.") and "=" in value
                (options if is_sparks else arguments).extend([flag, value])
            elif value:
                lists.setdefault(flag, []).append(value)
            else:
                raise UsageError(f"{flag} takes a list, with commas between its items.")
        else:
            arguments.append(word)
    for jar in ",".join(lists.get("--jars", [])).split(","):
        # spark-submit would pass over it with a warning, which is hidden.
        if jar and ":" not in jar and not glob.glob(jar) and not os.path.exists(jar):
            raise UsageError(f"--jars: '{jar}' does not exist.")
    for flag, values in lists.items():
        options += [flag, ",".join(values)]
    return options, arguments


def _run(command: list[str], home: Path, *, is_verbose: bool) -> int:
    """Shows only what Overlap prints, unless Spark fails around it. Then it shows Spark's words."""
    out, err = os.dup(1), os.dup(2)
    os.set_inheritable(out, True)
    os.set_inheritable(err, True)
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            command,
            stdout=err if is_verbose else log,
            stderr=subprocess.STDOUT,
            env=_environment(home, out, err),
            close_fds=False,  # An input may be /dev/fd/N.
            preexec_fn=_die_with_parent,
        )
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda received, _: child.send_signal(received))
        exit_code = child.wait()
        log.seek(0)
        logged = log.read()
    if exit_code < 0:
        return 128 - exit_code  # A signal ended it, and this is how a shell says so.
    if exit_code == 0 or exit_code > 128 or _END_MARK in logged:
        return exit_code
    with contextlib.suppress(OSError):
        os.write(err, re.sub(rb"(?m)^\t(at |\.\.\. ).*\n", b"", logged))  # Less any Java stack.
    return 1  # Spark's own codes would read as those for wrong usage and for a guard.


def _environment(home: Path, out: int, err: int) -> dict[str, str]:
    options = [
        f"@{_CONF / 'jvm.options'}",
        f"-Dlog4j2.configurationFile={(_CONF / 'log4j2.properties').as_uri()}",
        f"-Djava.io.tmpdir={tempfile.gettempdir()}",
        f"-Doverlap.stdout={out}",
        f"-Doverlap.stderr={err}",
    ]
    if os.isatty(err) and os.environ.get("TERM", "dumb") != "dumb":
        options.append("-Doverlap.terminal=true")
    quoted = ['"' + each.replace("\\", "\\\\").replace('"', '\\"') + '"' for each in options]
    own = [os.environ.get(name, "") for name in ("SPARK_SUBMIT_OPTS", "OVERLAP_JAVA_OPTS")]
    environment = {**os.environ, "SPARK_HOME": str(home)}
    environment["SPARK_SUBMIT_OPTS"] = " ".join(quoted + own)
    # Under an ASCII locale, Java cannot open a file with an accent in its name.
    if environment.get("LC_ALL") in ("C", "POSIX"):
        environment["LC_ALL"] = "C.UTF-8"
    return environment


def _die_with_parent() -> None:
    """If this command is killed outright, its job must not go on and publish."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)

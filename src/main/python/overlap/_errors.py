"""The exceptions, one for each exit code of the command line, and the warning."""

from __future__ import annotations

from typing import Any


class OverlapError(Exception):
    """The job failed. This is exit code 1, and the parent of the other errors."""


class UsageError(OverlapError):
    """An argument or an input is wrong. This is exit code 2."""


class GuardError(OverlapError):
    """A guard tripped, so nothing was published. This is exit code 3."""

    report: dict[str, Any]
    """The figures that the guard judged."""


class OverlapWarning(UserWarning):
    """The job ended well, but its result may differ from what was meant."""


for _public in (OverlapError, UsageError, GuardError, OverlapWarning):
    _public.__module__ = "overlap"  # Tracebacks then show the name that a program imports.

"""Saved integer sets. Each function is the `overlap bitmap` command of the same name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from overlap import _keywords as k
from overlap._arguments import Source, checked
from overlap._call import Call, run
from overlap._keywords import Location
from overlap._membership import Membership
from overlap._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


@checked
def build(*inputs: Source, output: Location, **keywords: Unpack[k.BitmapBuild]) -> Result:
    """Saves the distinct integers of the inputs as one file."""
    return Result(run("bitmap build", {**keywords, "output": output}, inputs))


@checked
def query(saved: Location, keys: Source, /, **keywords: Unpack[k.BitmapQuery]) -> Result:
    """The distinct integers of `keys` that are in the set or, with `absent`, are not."""
    return Result(run("bitmap query", keywords, [keys], saved=[saved]))


@checked
def query_values(
    saved: Location, /, value: Sequence[int], **keywords: Unpack[k.BitmapValues]
) -> list[int]:
    """Those of a few integers that are in the set. It runs no Spark job."""
    if len(value) == 0:
        return []
    kept = run("bitmap query", {**keywords, "value": value}, saved=[saved]).java.values()
    return [int(each) for each in kept]


@checked
def broadcast(saved: Location, /, **keywords: Unpack[k.BitmapFile]) -> Membership:
    """Sends the set to every executor, to be tested as a column."""
    call = Call(keywords.get("spark"))
    members = call.java.broadcastBitmap(call.saved_file(saved), keywords.get("set_format"))
    call.raise_failure()
    return Membership(call.spark, members)


@checked
def info(saved: Location, /, **keywords: Unpack[k.BitmapFile]) -> dict[str, Any]:
    """Checks the set, and gives its figures."""
    return run("bitmap info --json", keywords, saved=[saved]).printed_json()

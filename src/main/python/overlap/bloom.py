"""Saved Bloom filters. Each function is the `overlap bloom` command of the same name."""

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
def plan(**keywords: Unpack[k.FilterSize]) -> dict[str, Any]:
    """The size, hashes and rate that a filter would have."""
    return run("bloom plan --json", keywords).printed_json()


@checked
def build(
    members: Source,
    /,
    *,
    output: Location,
    exclude: Source | None = None,
    **keywords: Unpack[k.BloomBuild],
) -> Result:
    """Saves a filter of the members' keys. No key of `exclude` that is not a member passes it."""
    given = {**keywords, "output": output}
    return Result(run("bloom build", given, [members], flagged=_if_given("exclude", exclude)))


@checked
def query(
    saved: Location,
    keys: Source,
    /,
    *,
    verify: Source | None = None,
    **keywords: Unpack[k.BloomQuery],
) -> Result:
    """The distinct keys that may be in the filter. With the members in `verify`, it is exact."""
    members = _if_given("verify", verify)
    return Result(run("bloom query", keywords, [keys], saved=[saved], flagged=members))


@checked
def query_values(
    saved: Location, /, value: Sequence[str | int], **keywords: Unpack[k.BloomValues]
) -> list[str]:
    """Those of a few keys that may be in the filter. It runs no Spark job."""
    if len(value) == 0:
        return []
    return list(run("bloom query", {**keywords, "value": value}, saved=[saved]).java.values())


@checked
def broadcast(saved: Location, /, **keywords: Unpack[k.OnSession]) -> Membership:
    """Sends the filter to every executor, to be tested as a column."""
    call = Call(keywords.get("spark"))
    members = call.java.broadcastFilter(call.saved_file(saved))
    call.raise_failure()
    return Membership(call.spark, members)


@checked
def add(saved: Location, keys: Source, /, **keywords: Unpack[k.BloomAdd]) -> Result:
    """Adds keys, and saves the filter to `output` or `in_place`."""
    return Result(run("bloom add", keywords, [keys], saved=[saved]))


@checked
def remove(
    saved: Location,
    keys: Source,
    /,
    *,
    verify: Source | None = None,
    **keywords: Unpack[k.BloomRemove],
) -> Result:
    """Removes from a counting filter the keys that are among the members in `verify`."""
    members = _if_given("verify", verify)
    return Result(run("bloom remove", keywords, [keys], saved=[saved], flagged=members))


@checked
def union(*saved: Location, output: Location, **keywords: Unpack[k.BloomCombine]) -> Result:
    """Saves a filter of the members of any of the filters."""
    return Result(run("bloom union", {**keywords, "output": output}, saved=saved))


@checked
def intersect(*saved: Location, output: Location, **keywords: Unpack[k.BloomCombine]) -> Result:
    """Saves a filter that passes the members of all the filters."""
    return Result(run("bloom intersect", {**keywords, "output": output}, saved=saved))


@checked
def subtract(*saved: Location, output: Location, **keywords: Unpack[k.BloomSubtract]) -> Result:
    """Saves the first counting filter less the keys of the others."""
    return Result(run("bloom subtract", {**keywords, "output": output}, saved=saved))


@checked
def info(saved: Location, /, **keywords: Unpack[k.BloomInfo]) -> dict[str, Any]:
    """The figures of the filter."""
    return run("bloom info --json", keywords, saved=[saved]).printed_json()


def _if_given(flag: str, source: Source | None) -> list[tuple[str, Source]]:
    return [] if source is None else [(flag, source)]

"""The operations on keys, rows and tables. Each runs its Spark jobs before it returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyspark.sql import DataFrame

from overlap import _keywords as k
from overlap._arguments import Source, checked
from overlap._call import Call, run
from overlap._keywords import Location
from overlap._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


@checked
def intersect(a: Source, b: Source, /, *others: Source, **keywords: Unpack[k.Sides]) -> Result:
    """The distinct keys that are in every input or, with `rows`, the rows of `a` that have one."""
    return Result(run("intersect", keywords, [a, b], flagged=_further(others)))


@checked
def subtract(a: Source, b: Source, /, *others: Source, **keywords: Unpack[k.Sides]) -> Result:
    """The distinct keys of `a` that are in no other input or, with `rows`, their rows."""
    return Result(run("subtract", keywords, [a, b], flagged=_further(others)))


@checked
def union(*inputs: Source, **keywords: Unpack[k.Keys]) -> Result:
    """The distinct keys of all inputs."""
    return Result(run("union", keywords, inputs))


@checked
def occurs(*inputs: Source, times: int | str, **keywords: Unpack[k.Keys]) -> Result:
    """The distinct keys that occur so many `times` over all inputs, such as 1, "3-5" or "2+"."""
    return Result(run("occurs", {**keywords, "times": times}, inputs))


@checked
def count(*inputs: Source, **keywords: Unpack[k.Count]) -> Result:
    """Each distinct key with the number of its rows."""
    return Result(run("count", keywords, inputs))


@checked
def dedupe(*inputs: Source, **keywords: Unpack[k.Dedupe]) -> Result:
    """One whole row for each key."""
    return Result(run("dedupe", keywords, inputs))


@checked
def diff(old: Source, new: Source, /, **keywords: Unpack[k.Diff]) -> Result:
    """The rows that were added, removed or changed. A notebook shows the page."""
    return Result(run("diff", keywords, [old, new]))


@checked
def unseen(keys: Source, /, *, history: Location, batch: str, **keywords: Unpack[k.Keys]) -> Result:
    """The distinct keys that no other batch of the history holds. They are saved as `batch`."""
    return Result(run("unseen", {**keywords, "history": history, "batch": batch}, [keys]))


@checked
def forget(keys: Source, /, *, history: Location, **keywords: Unpack[k.Forget]) -> Result:
    """Removes these keys from every batch of the history."""
    return Result(run("forget", {**keywords, "history": history}, [keys]))


@checked
def compare(a: Source, b: Source, /, *others: Source, **keywords: Unpack[k.Compare]) -> Result:
    """The exact size of every Venn region, in the report. A notebook shows the page."""
    return Result(run("compare", keywords, [a, b], flagged=_further(others)))


@checked
def generate(*, output: Location, **keywords: Unpack[k.Generate]) -> dict[str, Any]:
    """Writes test data, and returns its manifest, which has the answers."""
    return run("generate", {**keywords, "output": output}).printed_json()


def explain(query: DataFrame) -> str:
    """What the plug-in takes of a query, and why it leaves the rest to Spark. It runs nothing."""
    call = Call(query.sparkSession)
    lines = call.java.explain(query._jdf)
    call.raise_failure()
    return str(lines)


def _further(inputs: tuple[Source, ...]) -> list[tuple[str, Source]]:
    return [("with", each) for each in inputs]

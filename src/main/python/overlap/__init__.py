"""Set operations on datasets far larger than memory, on Apache Spark.

Each function is the command of the same name, and its keywords are that command's flags. An input
is a DataFrame or a path.

    spark = overlap.configure(SparkSession.builder).getOrCreate()
    with overlap.subtract(customers, "optout.txt", key="email", rows=True) as result:
        result.df.write.parquet("mailable")
"""

from overlap import bitmap, bloom
from overlap._arguments import Input
from overlap._errors import GuardError, OverlapError, OverlapWarning, UsageError
from overlap._membership import Membership
from overlap._operations import (
    compare,
    count,
    dedupe,
    diff,
    explain,
    forget,
    generate,
    intersect,
    occurs,
    subtract,
    union,
    unseen,
)
from overlap._result import Result
from overlap._session import configure, jar

__all__ = [
    "GuardError",
    "Input",
    "Membership",
    "OverlapError",
    "OverlapWarning",
    "Result",
    "UsageError",
    "bitmap",
    "bloom",
    "compare",
    "configure",
    "count",
    "dedupe",
    "diff",
    "explain",
    "forget",
    "generate",
    "intersect",
    "jar",
    "occurs",
    "subtract",
    "union",
    "unseen",
]

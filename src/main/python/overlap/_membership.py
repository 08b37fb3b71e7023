"""A saved filter or bitmap as a column."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyspark.sql import Column, SparkSession
from pyspark.sql.functions import col

from overlap._call import Call

if TYPE_CHECKING:
    from typing_extensions import Self


class Membership:
    """A saved filter or bitmap that every executor holds, for use in your own queries."""

    def __init__(self, spark: SparkSession, java: Any) -> None:
        self._spark = spark
        self._java = java

    def matches(self, *key: Column | str) -> Column:
        """Whether a row's key is in the bitmap, or may be in the filter. It is never null."""
        call = Call(self._spark)
        columns = [(col(each) if isinstance(each, str) else each)._jc for each in key]
        column = call.java.matches(self._java, columns)
        call.raise_failure()
        return Column(column)

    def close(self) -> None:
        """Frees the broadcast. Queries that use `matches` must have run by now."""
        self._java.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

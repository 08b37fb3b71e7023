"""What an operation returns."""

from __future__ import annotations

import html
import json
from typing import TYPE_CHECKING, Any

from pyspark.sql import DataFrame

from overlap._call import Call
from overlap._errors import UsageError

if TYPE_CHECKING:
    from typing_extensions import Self

# The frame keeps the page's styles from the notebook's, and lets no script run.
_FRAME = (
    '<iframe sandbox="allow-same-origin" style="width:100%;height:40em;border:0"'
    " onload=\"this.style.height=this.contentDocument.documentElement.scrollHeight+'px'\""
    ' srcdoc="{}"></iframe>'
)


class Result:
    """An operation that has run. Printing it gives what the command prints beside its rows."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._dataset: Any = call.java.result()
        self._is_closed = False
        self._text: str = call.java.printed() + call.java.summary()
        report = call.java.reportJson()
        self._report: dict[str, Any] | None = None if report is None else json.loads(report)

    @property
    def df(self) -> DataFrame:
        """The keys or rows, which are computed already and kept on the executors' disks."""
        if self._dataset is None:
            raise UsageError(
                "This result has no DataFrame. compare, forget and the calls that save a filter or"
                " a bitmap give none, nor does a call with output, output_table, count or explain."
            )
        if self._is_closed:
            raise UsageError("This result is closed. Use its DataFrame inside the with block.")
        return DataFrame(self._dataset.dataset(), self._call.spark)

    @property
    def report(self) -> dict[str, Any]:
        """The report, with the fields that the command's --report writes."""
        if self._report is None:
            raise UsageError("With explain=True nothing runs. Print the result to see the plan.")
        return self._report

    @property
    def count(self) -> int:
        """The number of keys or rows in the result. It runs no further job."""
        return int(self.report["result"]["count"])

    def close(self) -> None:
        """Frees the executors' disks. The DataFrame must not be used afterwards."""
        if self._dataset is not None and not self._is_closed:
            self._is_closed = True
            self._dataset.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return self._text.rstrip("\n")

    def _repr_html_(self) -> str | None:
        page = self._call.java.page()
        return None if page is None else _FRAME.format(html.escape(page))

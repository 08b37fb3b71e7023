"""Writes the CSV rows whose key is not in a text list.

Arguments: the two input folders and the result folder.
"""

import sys
from pathlib import Path

import polars as pl

rows_folder, keys_folder, result = map(Path, sys.argv[1:])
rows = pl.scan_csv(sorted(rows_folder.glob("part-*")), infer_schema=False)
keys = pl.scan_csv(
    sorted(keys_folder.glob("part-*")),
    schema={"key": pl.String},
    has_header=False,
    separator="\t",
    quote_char=None,
)
result.mkdir()
rows.join(keys, on="key", how="anti").sink_csv(
    result / "part-0.csv", maintain_order=False, engine="streaming"
)

"""Writes the Parquet files of this folder, all with the rows that OtherWritersTest expects.

It needs pyarrow, polars, duckdb and fastparquet. Run it in this folder.
"""

import datetime

import duckdb
import fastparquet
import polars
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = range(1500)
EPOCH = datetime.date(1970, 1, 1)

table = pa.table(
    {
        "text": [None if i % 7 == 0 else f"clé {i * i % 1009}" for i in ROWS],
        "few": [None if i % 500 < 40 else f"v{i // 100 % 3}" for i in ROWS],
        "none": pa.array([None for _ in ROWS], pa.string()),
        "bytes": [bytes([0, i % 251]) for i in ROWS],
        "tiny": pa.array([i % 256 - 128 for i in ROWS], pa.int8()),
        "unsigned": pa.array([2**32 - 1 - i % 97 for i in ROWS], pa.uint32()),
        "large": [None if i % 11 == 0 else (i % 300 - 150) * 10**16 for i in ROWS],
        "day": [EPOCH + datetime.timedelta(i % 400 - 200) for i in ROWS],
    }
)
small = {"row_group_size": 700, "data_page_size": 1000, "write_batch_size": 100}

pq.write_table(table, "pyarrow.parquet")
pq.write_table(
    table,
    "pyarrow-v2-plain.parquet",
    data_page_version="2.0",
    use_dictionary=False,
    compression="zstd",
    write_page_checksum=True,
    **small,
)
pq.write_table(
    table,
    "pyarrow-v2-overflow.parquet",
    data_page_version="2.0",
    dictionary_pagesize_limit=500,
    compression="lz4",
    **small,
)
polars.from_arrow(table).write_parquet("polars.parquet", row_group_size=700)
duckdb.sql("COPY (FROM \"table\") TO 'duckdb.parquet' (COMPRESSION gzip)")
duckdb.sql("COPY (FROM \"table\") TO 'duckdb-v2.parquet' (PARQUET_VERSION v2)")
frame = table.select(["text", "few", "bytes", "tiny", "unsigned"]).to_pandas()
frame = frame.astype({"text": object, "few": object})
fastparquet.write("fastparquet.parquet", frame, compression="snappy")

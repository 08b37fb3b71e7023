"""Checks the plug-in and the functions in a real PySpark session, classic or Connect.

The first argument is a folder with members.bloom and members.roaring, which hold the multiples of 7
below 7,000. A second, under Connect, is a glob of the executors' shuffle files.
"""

import contextlib
import glob
import io
import os
import sys
import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

ROWS = 60_000
spark = SparkSession.builder.getOrCreate()


def table(folder, name, first):
    """Parquet that is too large to broadcast, with duplicates and nulls."""
    spark.range(first, first + ROWS, 1, 4).selectExpr(
        "if(id % 1000 < 10, id - id % 1000, id) as id"
    ).selectExpr(
        "if(id % 5000 = 0, null, sha2(string(id), 256)) as email", "id % 97 as day"
    ).write.parquet(f"{folder}/{name}")
    frame = spark.read.parquet(f"{folder}/{name}")
    frame.createOrReplaceTempView(name)
    return frame


def plan(frame):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        frame.explain()
    return text.getvalue()


def digest(frame):
    """The number of rows, and a sum of their hashes."""
    hashes = F.xxhash64(*frame.columns).cast("decimal(38,0)")
    return tuple(frame.agg(F.count("*"), F.sum(hashes)).first())


def check_set_operators(old, new):
    queries = {
        "intersect": lambda: old.intersect(new),
        "subtract": lambda: old.select("email").subtract(new.select("email")),
        "intersect all": lambda: old.intersectAll(new),
        "except all": lambda: spark.sql("select * from old except all select * from new"),
    }
    for name, query in queries.items():
        spark.conf.set("spark.overlap.sql.enabled", "false")
        assert "Overlap" not in plan(query()), name
        expected = digest(query())
        spark.conf.set("spark.overlap.sql.enabled", "true")
        assert "Overlap" in plan(query()), plan(query())
        found = digest(query())
        assert found == expected and found[0] > ROWS / 3, (name, found, expected)


def check_partitions_are_kept():
    """A Python function's arguments are numbered by its task, so each partition needs its own."""
    same = F.udf(lambda x: x, "long")
    numbered = spark.range(1000).repartition(10).select(same(F.monotonically_increasing_id()))
    assert numbered.union(spark.range(-1, 0)).distinct().count() == 1001
    plain = (
        spark.range(1000).repartition(10).select(same("id")).union(spark.range(-1, 0)).distinct()
    )
    assert "OverlapUnion" in plan(plain) and plain.count() == 1001, plan(plain)


def check_functions():
    """The paths are relative, and the executors work in other folders."""
    numbers = spark.range(0, 14_000, 1, 4)
    members = list(range(0, 7_000, 7))
    exact = numbers.where("overlap.in_bitmap('members.roaring', id)")
    assert sorted(row.id for row in exact.collect()) == members
    passed = numbers.where(F.expr("overlap.might_contain('members.bloom', id)")).collect()
    assert {row.id for row in passed} >= set(members) and len(passed) < 2 * len(members)
    nulls = spark.sql("select overlap.might_contain('members.bloom', null)")
    assert nulls.first()[0] is None


def check_shuffle_files_go(old, new, pattern):
    """A task lists the files while the query runs. The test's own limit ends the wait."""
    spark.conf.set("spark.sql.connect.shuffleDependency.fileCleanup.enabled", "true")
    earlier = set(glob.glob(pattern, recursive=True))
    listing = F.udf(lambda email: glob.glob(pattern, recursive=True), "array<string>")
    one = old.intersect(new).coalesce(1).agg(F.max("email").alias("email"))
    query = one.select(listing("email"))
    assert "Overlap" in plan(query), plan(query)
    written = set(query.collect()[0][0]) - earlier
    for shuffle in {os.path.basename(file).split("_")[1] for file in written}:
        print("Waiting for the removal of shuffle", shuffle, flush=True)
    while any(os.path.exists(file) for file in written):
        time.sleep(0.1)


def main(folder, shuffle_files=None):
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "100k")
    old, new = table(folder, "old", 0), table(folder, "new", ROWS // 2)
    check_set_operators(old, new)
    check_partitions_are_kept()
    check_functions()
    if shuffle_files:
        check_shuffle_files_go(old, new, shuffle_files)
    print("Checked on", type(spark).__module__, spark.version)
    spark.stop()


main(*sys.argv[1:])

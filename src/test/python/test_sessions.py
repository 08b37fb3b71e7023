"""Sessions that start in other ways than the one that the tests share. Each is a process."""

import os
import sys
import textwrap

import pytest
from pyspark.find_spark_home import _find_spark_home

from support import file, output_of

START = """
import warnings
import overlap
from pyspark.sql import SparkSession

builder = SparkSession.builder.config("spark.ui.enabled", False)

def refusal(call):
    try:
        call()
    except overlap.UsageError as error:
        return str(error)
"""


def program(text):
    return file("job.py", START + textwrap.dedent(text))


def test_a_session_without_the_jar_is_told_what_to_do_and_that_works(folder):
    job = program("""
        spark = builder.getOrCreate()
        print(refusal(lambda: overlap.union(spark.range(3))))
        print(refusal(overlap.configure(SparkSession.builder).getOrCreate))
        spark.stop()
        spark = overlap.configure(builder).getOrCreate()
        print(overlap.union(spark.range(3)).count)
    """)
    first, second, count = output_of(sys.executable, job).splitlines()
    assert first == second
    assert "started without the jar" in first
    assert count == "3"


def test_under_spark_submit_executors_get_the_jar_and_the_sites_settings_stay(folder):
    (folder / "conf").mkdir()
    other_jar = folder / "site.jar"
    other_jar.write_bytes(b"PK\5\6" + bytes(18))
    file("conf/spark-defaults.conf", f"spark.sql.extensions site.Rules\nspark.jars {other_jar}\n")
    job = program("""
        spark = overlap.configure(builder).getOrCreate()
        print(spark.conf.get("spark.sql.extensions"))
        print([jar.split("/")[-1][:7] for jar in spark.conf.get("spark.jars").split(",")])
        print(overlap.subtract(spark.range(9), spark.range(2, 9), sort=True).df.collect())
    """)
    home = _find_spark_home()
    settings = {"SPARK_HOME": home, "SPARK_CONF_DIR": str(folder / "conf")}
    worker = {"SPARK_SCALA_VERSION": "2.13", "SPARK_WORKER_DIR": str(folder / "work")}
    printed = output_of(
        *(f"{home}/bin/spark-submit", "--master", "local-cluster[1,1,1024]", job),
        env=os.environ | settings | worker,
    )
    assert [line for line in printed.splitlines() if line.startswith(("site", "["))] == [
        "site.Rules,io.overlap.sql.OverlapExtensions",
        "['site.ja', 'overlap']",
        "[Row(id=0), Row(id=1)]",
    ]


@pytest.mark.spark4
def test_a_connect_client_is_told_what_works(folder):
    job = program("""
        builder.remote("local[1]").config("spark.connect.grpc.binding.address", "127.0.0.1")
        with warnings.catch_warnings(record=True) as warned:
            spark = overlap.configure(builder).getOrCreate()
        print(next(each.message for each in warned if each.category is overlap.OverlapWarning))
        print(refusal(lambda: overlap.union(spark.range(3))))
        print(refusal(lambda: overlap.union("a.txt")))
        print(refusal(lambda: overlap.explain(spark.range(3))))
        spark.stop()
    """)
    any_port = os.environ | {"SPARK_TESTING": "1"}
    lines = output_of(sys.executable, job, env=any_port).splitlines()
    assert len(lines) == 4
    assert all("Connect client" in line and "do work over Connect" in line for line in lines)

import os
import shutil
import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import overlap


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Spark on loopback, with none of the user's settings, and a JVM that suits short runs."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("SPARK_", "HADOOP_", "YARN_", "OVERLAP_", "PYSPARK_")):
                patch.delenv(name)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_CONF_DIR", str(tmp_path_factory.mktemp("conf")))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        patch.chdir(tmp_path_factory.mktemp("work"))
        yield


@pytest.fixture(scope="session")
def session(environment):
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False)
    spark = overlap.configure(builder).config("spark.sql.shuffle.partitions", 2).getOrCreate()
    yield spark
    spark.stop()


@pytest.fixture
def folder(environment):
    """The working folder, emptied. It stays the same, since a JVM cannot change its own."""
    for entry in Path.cwd().iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    return Path.cwd()


@pytest.fixture
def spark(session, folder):
    return session

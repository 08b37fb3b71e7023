"""The overlap command that the wheel installs."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, file, output_of, run

TABLE_JARS = ROOT / "target" / "table-jars"


def test_it_prints_the_result_and_the_summary_alone(folder):
    file("café.txt", "x\ny\n")
    ran = run(
        "overlap", "subtract", "-", "café.txt", input="y\nzé\n", env=os.environ | {"LC_ALL": "C"}
    )
    assert (ran.returncode, ran.stdout) == (0, "zé\n")
    assert [line.split(":")[0] for line in without_progress(ran.stderr)] == ["subtract"]


@pytest.mark.spark4
def test_exit_codes_and_messages_are_the_launchers(folder):
    ran = run("overlap", "union", file("a.txt", "x\n"), "--max-result=0")
    assert (ran.returncode, ran.stdout) == (3, "")
    assert [line[:30] for line in without_progress(ran.stderr)] == [
        "overlap: The guard --max-resul"
    ]
    ran = run("overlap", "union", "a.txt", "--jars=no.jar")
    assert (ran.returncode, ran.stderr) == (2, "overlap: --jars: 'no.jar' does not exist.\n")


@pytest.mark.spark4
def test_a_failure_before_overlap_starts_is_shown(folder):
    ran = run("overlap", "union", "a.txt", "--packages", "nonsense")
    assert (ran.returncode, ran.stdout) == (1, "")
    assert "groupId:artifactId:version" in ran.stderr
    assert "at org.apache" not in ran.stderr


@pytest.mark.spark4
def test_the_result_is_printed_with_stderr_closed(folder):
    assert output_of("sh", "-c", f"overlap union {file('a.txt', 'x')} 2>&-") == "x\n"


@pytest.mark.spark4
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux ends a child with its parent.")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_job_ends_with_the_command(folder, number):
    os.mkfifo("slow.txt")
    command = ["overlap", "union", "slow.txt", "-o", "out.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as job, open("slow.txt", "w"):
        job.send_signal(number)
        assert job.communicate(timeout=300)[0] == b""  # It returns once the JVM has gone too.
    assert job.returncode != 0
    assert not Path("out.txt").exists()


@pytest.mark.spark4
def test_delta_is_written_and_read_with_jars(folder):
    jars = ("--jars", ",".join(map(str, table_jars("delta-*.jar"))))
    file("a.csv", "id,name\n1,Ann\n2,Bo\n")
    output_of("overlap", "dedupe", "a.csv", "-o", "lake/", "--output-format", "delta", *jars)
    assert Path("lake/_delta_log").is_dir()
    ran = run("overlap", "subtract", "lake", file("b.txt", "1\n"), "--key=id", "--rows", *jars)
    assert ran.stdout == "id,name\n2,Bo\n"
    assert len(without_progress(ran.stderr)) == 1


@pytest.mark.spark4
def test_iceberg_is_written_and_read_with_packages(folder):
    (folder / "repository").mkdir()
    (folder / "repository/iceberg-1.jar").symlink_to(*table_jars("iceberg-*.jar"))
    ivy = f"""<ivysettings><settings defaultResolver="files"/><resolvers><filesystem name="files">
      <artifact pattern="{folder}/repository/[module]-[revision].jar"/>
    </filesystem></resolvers></ivysettings>"""
    settings = {
        "spark.jars.ivySettings": folder / file("ivy.xml", ivy),
        "spark.jars.ivy": folder / "ivy",
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": folder / "lake",
    }
    options = ["--packages", "test:iceberg:1", *(f"--conf={k}={v}" for k, v in settings.items())]

    file("a.txt", "x\ny\nx\n")
    output_of("overlap", "union", "a.txt", "--output-table", "lake.db.keys", *options)
    ran = run("overlap", "union", "lake.db.keys", "--format", "table", "--sort", *options)
    assert ran.stdout == "x\ny\n"
    assert len(without_progress(ran.stderr)) == 1


def table_jars(pattern):
    jars = list(TABLE_JARS.glob(pattern))
    assert jars, "Run 'mvn -Dquick -Pcluster -DskipTests package' first."
    return jars


def without_progress(stderr):
    """A slow job prints a line of progress now and then."""
    return [line for line in stderr.splitlines() if not re.search(r"\d+/\d+ tasks", line)]

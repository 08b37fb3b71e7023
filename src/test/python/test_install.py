"""The package in a clean environment outside the checkout, as a user installs it."""

import os
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from support import ROOT, file, output_of

pytestmark = pytest.mark.install

JOB = """
import overlap, pyspark
from pyspark.sql import SparkSession

spark = overlap.configure(SparkSession.builder.config("spark.ui.enabled", False)).getOrCreate()
customers = spark.sql("values (1, ' Ann@x.org'), (2, 'bo@x.org')").toDF("id", "email")
with overlap.subtract(
    customers, "optout.txt", key="email", normalize=["trim", "lower"], rows=True
) as result:
    result.df.write.parquet("mailable")
print(pyspark.__version__, overlap.__file__, spark.read.parquet("mailable").collect())
"""


def wheel(_):
    (built,) = ROOT.glob("target/*.whl")
    return built


def git_url(folder):
    """A repository of the files as they are now, so that uncommitted changes are tested too."""
    copy = shutil.copytree(
        ROOT, folder / "repository", ignore=shutil.ignore_patterns(".git", "target")
    )
    git = ("git", "-C", copy, "-c", "user.name=Overlap", "-c", "user.email=")
    for words in [("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Copy")]:
        output_of(*git, *words)
    return f"git+{copy.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("with blank")
    venv.create(folder / "env")
    # The build's tools come from this Python, so that nothing is fetched.
    output_of(
        *(sys.executable, "-m", "pip", "--python", folder / "env/bin/python", "install"),
        *("--no-deps", "--no-index", "--no-build-isolation", request.param(folder)),
        env=os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")},
    )
    return folder / "env"


@pytest.mark.parametrize("version", ["4.1.2", "3.5.5"])
def test_the_main_job_runs_from_python_and_from_the_command(installed, version, folder):
    pyspark = Path(output_of(ROOT / "scripts/fetch-spark", version).strip())
    (site,) = installed.glob("lib/python*/site-packages")
    (py4j,) = pyspark.glob("python/lib/py4j-*.zip")
    file(site / "pyspark.pth", f"{pyspark.parent}\n{py4j}\n")
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    file("optout.txt", "ann@x.org\n")

    printed = output_of(installed / "bin/python", "-c", JOB, env=clean)
    assert printed == f"{version} {site}/overlap/__init__.py [Row(id=2, email='bo@x.org')]\n"
    command = (installed / "bin/overlap", "subtract", "mailable", "optout.txt", "--key", "email")
    assert output_of(*command, env=clean) == "bo@x.org\n"

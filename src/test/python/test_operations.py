import html
import json
import os
import random
import signal
import time
from collections import Counter
from pathlib import Path

import pytest
from py4j.protocol import Py4JError
from pyspark.sql import functions as f

import overlap
from support import file, keys, rows


@pytest.fixture
def people(spark):
    return spark.sql("values (1, ' Ann@x'), (2, 'bo@x'), (3, 'bo@x')").toDF("id", "email")


@pytest.mark.parametrize("seed", [1, 2])
def test_a_dataframe_a_path_and_a_csv_give_what_python_sets_give(spark, seed):
    draw = random.Random(seed)
    a, b, c = ([f"k{draw.randrange(300)}é" for _ in range(250)] for _ in range(3))
    inputs = (
        spark.createDataFrame([(key,) for key in a], "word string"),
        Path(file("b.txt", "\n".join(b))),
        overlap.Input(
            file("c.dat", "".join(f"1;{key.upper()}\n" for key in c)),
            format="csv",
            header=False,
            delimiter=";",
            key=2,
            normalize=["lower"],
        ),
    )
    counts = Counter(a + b + c)

    assert keys(overlap.intersect(*inputs)) == sorted(set(a) & set(b) & set(c))
    assert keys(overlap.subtract(*inputs)) == sorted(set(a) - set(b) - set(c))
    assert rows(overlap.union(*inputs, sort=True)) == [(key,) for key in sorted(counts)]
    assert keys(overlap.occurs(*inputs, times=2)) == sorted(k for k, n in counts.items() if n == 2)
    assert rows(overlap.count(*inputs, sort=True)) == sorted(counts.items())
    kept = overlap.subtract(*inputs[:2], rows=True, sort=True)
    assert rows(kept) == [(key,) for key in sorted(a) if key not in b]
    assert overlap.compare(*inputs).count == len(counts) - len(set(a) & set(b) & set(c))


def test_rows_keep_their_types_and_come_with_the_report(people):
    named = overlap.Input(people, name="people")
    optout = file("optout.txt", "ann@x\n")
    with overlap.subtract(named, optout, key="email", normalize=["trim", "lower"], rows=True) as r:
        assert r.df.dtypes == people.dtypes
        assert r.df.agg(f.sum("id")).first()[0] == 5
        assert [each["name"] for each in r.report["inputs"]] == ["people", "optout.txt"]
        assert r.count == 2
    with pytest.raises(overlap.UsageError, match="is closed"):
        r.df  # noqa: B018


def test_closing_frees_what_was_persisted(spark, people):
    def persisted():
        return set(spark.sparkContext._jsc.getPersistentRDDs())

    before = persisted()
    with overlap.union(people, key="id", sort=True) as result:
        assert persisted() > before
        assert [row.id for row in result.df.collect()] == [1, 2, 3]
    assert persisted() <= before


def test_files_and_counts(people):
    written = overlap.dedupe(
        people, key="email", normalize="trim", output="out.csv", rest="rest.csv", report="r.json"
    )
    assert Path("out.csv").read_text() == 'id,email\n1," Ann@x"\n2,bo@x\n'
    assert Path("rest.csv").read_text() == "id,email\n3,bo@x\n"
    assert written.report == json.loads(Path("r.json").read_text())
    assert overlap.union(people, key="email", normalize="trim", count=True).count == 2
    with pytest.raises(overlap.UsageError, match="has no DataFrame"):
        written.df  # noqa: B018
    with pytest.raises(overlap.UsageError, match="--rest is for a result that is written"):
        overlap.dedupe(people, key="email", rest="rest2.csv")


def test_a_cached_folder_is_read_anew_once_it_is_replaced(spark):
    job = {"output": "cached", "output_format": "parquet", "overwrite": True}
    overlap.union(spark.range(3), **job)
    assert spark.read.parquet("cached").cache().count() == 3
    overlap.union(spark.range(5), **job)
    assert spark.read.parquet("cached").count() == 5

    overlap.unseen(spark.range(3), history="history", batch="one", count=True)
    assert spark.read.text("history").cache().count() == 3
    overlap.forget(spark.range(1), history="history")
    assert spark.read.text("history").count() == 2
    spark.catalog.clearCache()


def test_a_relative_path_is_refused_once_python_is_in_another_folder(spark, folder, monkeypatch):
    spark.range(2).createOrReplaceTempView("ids")
    file("a.txt", "1\n")
    (folder / "below").mkdir()
    monkeypatch.chdir("below")

    for inputs, keywords in [(["a.txt"], {}), ([spark.range(1)], {"output": Path("out")})]:
        with pytest.raises(overlap.UsageError, match="Give an absolute path"):
            overlap.union(*inputs, **keywords)
    assert overlap.subtract("ids", folder / "a.txt", left_format="table", count=True).count == 1


def test_a_call_that_is_interrupted_publishes_nothing(spark, folder):
    """A task signals this process, and then waits until the call has ended."""
    process, ended = os.getpid(), str(folder / "ended")

    def interrupt(value):
        os.kill(process, signal.SIGINT)
        while not os.path.exists(ended):
            time.sleep(0.05)
        return value

    slow = spark.range(0, 1, 1, 1).select(f.udf(interrupt)("id"))
    with pytest.raises((KeyboardInterrupt, Py4JError)):
        overlap.union(slow, output="out.txt", report="report.json")
    file(ended, "")
    assert json.loads(Path("report.json").read_text())["status"] == "failed"
    assert not Path("out.txt").exists()


def test_skip_existing_skips_files_and_never_a_dataframe(spark):
    job = {"output": "out.txt", "skip_existing": True, "overwrite": True}
    file("a.txt", "1\n")
    assert overlap.union("a.txt", **job).report["status"] == "ok"
    assert overlap.union("a.txt", **job).report["status"] == "skipped"
    for end in (1, 2):
        with pytest.warns(overlap.OverlapWarning, match="never skip"):
            assert overlap.union(spark.range(end), **job).count == end


def test_the_sessions_time_zone_decides_whether_a_job_is_skipped(spark):
    other = spark.newSession()
    file("a.txt", "2026-01-01 00:00:00\n")
    job = {"output": "out.txt", "skip_existing": True, "overwrite": True, "spark": other}
    for zone, hour in [("UTC", "2026-01-01T00"), ("Asia/Tokyo", "2025-12-31T15")]:
        other.conf.set("spark.sql.session.timeZone", zone)
        overlap.union("a.txt", key_expr="timestamp(key)", **job)
        assert Path("out.txt").read_text().startswith(hour)


def test_diff_takes_mappings_and_a_guard_of_zero(spark):
    old = spark.sql("values (1, 'a', 1.0), (2, 'b', 2.0)").toDF("id", "a,b", "x=y")
    new = spark.sql("values (1, 'a', 1.1), (2, 'c', 2.0)").toDF("id", "name", "x=y")
    terms = {"key": ["id"], "rename": {"a,b": "name"}, "tolerance": {"x=y": 0.1}}

    assert rows(overlap.diff(old, new, cells=True, **terms)) == [(2, "a,b", "b", "c")]
    with pytest.raises(overlap.GuardError, match="--max-result 0 tripped") as tripped:
        overlap.diff(old, new, max_result=0, output="changes.csv", **terms)
    assert tripped.value.report["diff"]["changed"] == 1
    assert not Path("changes.csv").exists()


def test_a_notebook_shows_the_pages_with_the_users_text_as_text(spark):
    name = '"><script>alert(1)</script>'
    old = overlap.Input(spark.sql("select 1 id, 'a' v"), name=name)
    new = spark.sql("select 1 id, 'b' v")

    for operation in (overlap.compare, overlap.diff):
        with operation(old, new, key="id", html="page.html", overwrite=True) as result:
            frame = result._repr_html_()
        page = html.unescape(frame.split('srcdoc="')[1].removesuffix('"></iframe>'))
        assert "<script" not in frame + page
        assert page.split('id="run"')[0] == Path("page.html").read_text().split('id="run"')[0]
    assert overlap.union(new, count=True)._repr_html_() is None


def test_a_history(spark):
    day = {"history": "seen", "batch": "one"}
    assert keys(overlap.unseen(spark.range(2), **day)) == [0, 1]
    assert keys(overlap.unseen(spark.range(3), history="seen", batch="two")) == [2]
    with pytest.raises(overlap.UsageError, match="--overwrite"):
        overlap.unseen(spark.range(1), **day)
    assert keys(overlap.unseen(spark.range(1), overwrite=True, **day)) == [0]
    assert overlap.forget(spark.range(2, 3), history="seen").count == 1


def test_explain_runs_nothing(people):
    plan = overlap.intersect(people, people, explain=True, output="both")
    assert "Operation     intersect" in str(plan)
    assert not Path("both").exists()


def test_explain_says_what_the_plug_in_takes_and_why_not(spark):
    large = spark.range(30_000_000).select((f.col("id") * 3).alias("id"))
    taken = large.distinct()
    for _ in range(2):
        assert overlap.explain(taken) == "Took DISTINCT of Range."
        assert "OverlapDistinct" in taken._jdf.queryExecution().executedPlan().toString()
    assert "to Spark: " in overlap.explain(large.join(spark.range(5), "id", "left_anti"))
    assert "no operator" in overlap.explain(large)
    other = spark.newSession()
    other.conf.set("spark.overlap.sql.enabled", False)
    assert "is off" in overlap.explain(other.range(3).distinct())


def test_generate(spark):
    manifest = overlap.generate(output="data", rows=100)
    assert manifest == json.loads(Path("data/_manifest.json").read_text())


def test_a_warning_points_at_the_users_line(spark):
    with pytest.warns(overlap.OverlapWarning, match="Try --normalize lower") as warned:
        overlap.intersect(file("a.txt", "ANN\n"), file("b.txt", "ann\n"), count=True)
    assert warned[0].filename == __file__


def test_errors_have_our_message_and_no_java_stack(spark, people):
    def fail(_):
        raise ValueError("no such customer")

    cases = [
        (overlap.UsageError, "missing.txt", lambda: overlap.union("missing.txt")),
        (overlap.UsageError, '"id", "email"', lambda: overlap.union(people, key="mail")),
        (overlap.UsageError, "--buckets takes a whole", lambda: overlap.union(people, buckets="x")),
        (overlap.UsageError, "empty value", lambda: overlap.union(people, key=[])),
        (overlap.UsageError, "no.bloom", lambda: overlap.bloom.broadcast("no.bloom")),
        (
            overlap.UsageError,
            "(?i)stream",
            lambda: overlap.union(spark.readStream.format("rate").load()),
        ),
        (
            overlap.OverlapError,
            "no such customer",
            lambda: overlap.union(people.select(f.udf(fail)("id"))),
        ),
    ]
    for kind, message, call in cases:
        with pytest.raises(kind, match=message) as raised:
            call()
        assert raised.value.__context__ is None
        assert "at org.apache" not in str(raised.value)


def test_values_that_look_like_flags_stay_values(spark):
    file("--count", "-v\n@x\n")
    file("@b", "--count\n")
    assert keys(overlap.union("--count", "@b")) == ["--count", "-v", "@x"]
    file("n.csv", "k\n--sort\n1\n")
    assert keys(overlap.union("n.csv", key="k", null="--sort")) == ["1"]


@pytest.mark.parametrize(
    ("inputs", "keywords", "message"),
    [
        (["a"], {"normalise": "trim"}, "Did you mean 'normalize'"),
        (["a"], {"rows": True}, "no keyword 'rows'"),
        (["a"], {"sort": "no"}, "True or False"),
        (["a"], {"key": True}, "takes a value"),
        (["a"], {"where": object()}, "takes text"),
        ([["a", "b"]], {}, "Input 1 is a list"),
    ],
)
def test_a_wrong_keyword_or_type_is_named(spark, inputs, keywords, message):
    with pytest.raises(TypeError, match=message):
        overlap.union(*inputs, **keywords)

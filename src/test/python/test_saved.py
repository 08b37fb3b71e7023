"""Filters and bitmaps."""

import pytest

import overlap
from overlap import bitmap, bloom
from support import file, keys, rows


def test_a_filter_is_built_queried_and_changed(spark):
    members = file("members.txt", "Ann\nBo\n")
    asked = spark.sql("values 'ANN', 'cy', 'dee'").toDF("name")
    layout = {"kind": "counting", "expected_keys": 1e3, "fpp": 1e-6}
    bloom.build(members, output="a.bloom", normalize="lower", **layout)

    assert bloom.info("a.bloom", check=True)["hashes"] == bloom.plan(**layout)["hashes"]
    assert keys(bloom.query("a.bloom", asked)) == ["ann"]
    assert rows(bloom.query("a.bloom", asked, verify=members, rows=True)) == [("ANN",)]
    bloom.add("a.bloom", asked, in_place=True)
    bloom.remove("a.bloom", file("gone.txt", "cy\n"), verify=asked, output="b.bloom")
    assert bloom.query_values("b.bloom", ["BO", "cy", "dee", "a\nb"]) == ["BO", "dee"]
    assert bloom.query_values("b.bloom", ["BO", "cy"], absent=True) == ["cy"]
    assert bloom.query_values("b.bloom", []) == []

    with bloom.broadcast("b.bloom") as saved:
        assert [row.name for row in asked.where(~saved.matches("name")).collect()] == ["cy"]
        with pytest.raises(overlap.UsageError, match="column"):
            saved.matches("name", "name")
    assert asked.where("overlap.might_contain('b.bloom', name)").count() == 2


def test_a_char_column_matches_its_own_filter(spark):
    spark.sql("create table codes (code char(5)) using parquet")
    spark.sql("insert into codes values 'a'")
    codes = spark.table("codes")
    bloom.build(codes, output="codes.bloom")
    with bloom.broadcast("codes.bloom") as saved:
        assert codes.where(saved.matches("code")).count() == 1
    spark.sql("drop table codes")


def test_filters_are_combined(spark):
    bloom.build(spark.range(3), output="a.bloom", kind="counting", expected_keys=1000)
    bloom.build(spark.range(2, 4), output="b.bloom", like="a.bloom", exclude=spark.range(9))
    bloom.union("a.bloom", "b.bloom", output="any.bloom")
    bloom.intersect("a.bloom", "b.bloom", output="all.bloom")
    with pytest.warns(overlap.OverlapWarning):
        bloom.subtract("any.bloom", "b.bloom", output="a2.bloom", unverified=True)

    assert bloom.query_values("any.bloom", range(6)) == ["0", "1", "2", "3"]
    assert bloom.query_values("all.bloom", range(6)) == ["2"]
    with pytest.warns(overlap.OverlapWarning):
        assert bloom.query_values("a2.bloom", range(6)) == ["0", "1", "2"]


def test_a_bitmap(spark):
    bitmap.build(spark.range(3), file("more.txt", "-7\n"), output="a.roaring64")
    asked = spark.range(2, 5)

    assert bitmap.info("a.roaring64")["minimum"] == -7
    assert keys(bitmap.query("a.roaring64", asked, absent=True)) == [3, 4]
    assert bitmap.query_values("a.roaring64", [-7, 5, 0]) == [-7, 0]
    with bitmap.broadcast("a.roaring64", set_format="roaring64") as saved:
        assert [row.id for row in asked.where(saved.matches(asked.id)).collect()] == [2]

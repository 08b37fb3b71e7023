"""The keywords of each function. Each is a flag of the command line, with _ for -."""

import os
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Literal, TypedDict, Union

from pyspark.sql import SparkSession

Location = Union[str, "os.PathLike[str]"]
Names = Union[str, Sequence[str]]
Key = Union[str, int, Sequence[Union[str, int]]]
Amount = Union[str, float]  # A number, or text such as "512m", "20k" or "5%".
Tolerance = Union[str, float, Decimal]
BadRecords = Literal["fail", "skip"]
SourceOptions = Mapping[str, Union[str, float, bool]]


class OnSession(TypedDict, total=False):
    spark: SparkSession


class Reading(TypedDict, total=False):
    format: str
    key: Key
    key_expr: str
    where: str
    normalize: Names
    encoding: str
    delimiter: str
    null: str
    header: bool
    no_header: bool
    skip_lines: int
    optional_key: bool
    bad_records: BadRecords
    option: SourceOptions


class ReadingSides(Reading, total=False):
    left_format: str
    left_key: Key
    left_key_expr: str
    left_where: str
    left_normalize: Names
    left_encoding: str
    left_delimiter: str
    left_null: str
    left_header: bool
    left_no_header: bool
    left_skip_lines: int
    left_optional_key: bool
    left_bad_records: BadRecords
    left_option: SourceOptions

    right_format: str
    right_key: Key
    right_key_expr: str
    right_where: str
    right_normalize: Names
    right_encoding: str
    right_delimiter: str
    right_null: str
    right_header: bool
    right_no_header: bool
    right_skip_lines: int
    right_optional_key: bool
    right_bad_records: BadRecords
    right_option: SourceOptions


class Reported(OnSession, total=False):
    report: Location
    skip_existing: bool


class Job(Reported, ReadingSides, total=False):
    integers: bool

    min_result: Amount
    max_result: Amount
    min_input_rows: Amount
    require_success: bool

    buckets: int
    bucket_memory: Amount
    split_size: Amount
    max_scratch: Amount
    max_key_size: Amount
    max_record_size: Amount


class Written(Job, total=False):
    output: Location
    output_format: str
    compression: str
    sort: bool
    overwrite: bool
    explain: bool


class Keys(Written, total=False):
    output_table: str
    partition_by: Names
    count: bool


class KeysOrRows(Keys, total=False):
    rows: bool
    rest: Location


class FilterSize(OnSession, total=False):
    fpp: Amount
    kind: Literal["blocked", "classic", "counting"]
    expected_keys: Amount
    bits: Amount
    filter_size: Amount
    hashes: int
    seed: int
    shards: int
    max_filter_size: Amount


class Sides(KeysOrRows, FilterSize, total=False):
    all: bool
    approx: bool
    prefilter: Literal["auto", "on", "off", "fingerprints"]


class Count(Keys, total=False):
    top: int
    times: Union[int, str]


class Dedupe(Keys, total=False):
    keep: Literal["first", "last"]
    order_by: Names
    rest: Location


class Diff(Keys, total=False):
    columns: Names
    ignore: Names
    rename: Union[Names, Mapping[str, str]]
    tolerance: Union[Tolerance, Sequence[Tolerance], Mapping[str, Tolerance]]
    normalize_values: Names
    approx: bool
    cells: bool
    html: Location
    samples: int


class Forget(Job, total=False):
    count: bool
    explain: bool


class Compare(Written, total=False):
    names: Names
    html: Location
    samples: int


class Generate(OnSession, total=False):
    preset: str
    keys: str
    sides: int
    rows: Amount
    duplicates: float
    overlap: float
    skew: float
    seed: int
    format: str
    parts: int
    overwrite: bool


class BloomBuild(Job, FilterSize, total=False):
    overwrite: bool
    like: Location
    allow_overfill: bool


class BloomQuery(KeysOrRows, total=False):
    absent: bool


class BloomValues(OnSession, total=False):
    absent: bool
    normalize: Names


class BloomChange(Job, total=False):
    output: Location
    in_place: bool
    overwrite: bool


class BloomAdd(BloomChange, total=False):
    allow_overfill: bool


class BloomRemove(BloomChange, total=False):
    unverified: bool


class BloomCombine(Reported, total=False):
    overwrite: bool


class BloomSubtract(BloomCombine, total=False):
    unverified: bool


class BloomInfo(OnSession, total=False):
    check: bool


class BitmapFile(OnSession, total=False):
    set_format: Literal["roaring", "roaring64"]


class BitmapBuild(Job, total=False):
    overwrite: bool


class BitmapValues(BitmapFile, total=False):
    absent: bool


class BitmapQuery(KeysOrRows, BitmapValues, total=False):
    pass

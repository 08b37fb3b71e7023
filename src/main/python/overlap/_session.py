"""Puts the jar into a new Spark session, and finds the session that a call runs on."""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import Any

import pyspark
from pyspark.errors import PySparkRuntimeError
from pyspark.sql import SparkSession
from pyspark.sql.utils import is_remote

from overlap._errors import OverlapWarning, UsageError

_PLUG_IN = "io.overlap.sql.OverlapExtensions"
_FUNCTIONS = "io.overlap.sql.OverlapFunctions"
_LEAST_JAVA = 17

_OVER_CONNECT = (
    "This is a Spark Connect client, and the functions of the overlap package need a SparkContext."
    " Call them in a classic session, or run the overlap command. The plug-in and the SQL functions"
    " do work over Connect: start the server with Overlap's jar in --jars,"
    f" spark.sql.extensions={_PLUG_IN} and spark.sql.catalog.overlap={_FUNCTIONS}."
)


def jar() -> Path:
    """The jar for the installed PySpark, to give to `--jars` or to install on a cluster."""
    return jar_for(pyspark.__version__)


def jar_for(spark_version: str) -> Path:
    if not spark_version.startswith(("3.5.", "4.")):
        raise UsageError(f"Overlap runs on Spark 3.5 and 4, and this is Spark {spark_version}.")
    name = "overlap.jar" if spark_version.startswith("4.") else "overlap-spark3.jar"
    return Path(__file__).absolute().parent / "jars" / name


def configure(builder: SparkSession.Builder) -> SparkSession.Builder:
    """Makes the builder's session have the jar, the plug-in and the SQL functions.

    They are added in `getOrCreate`, after the jars and extensions that the builder, spark-submit or
    spark-defaults.conf give. Setting them here and now would replace those.
    """
    create = builder.getOrCreate

    def get_or_create() -> SparkSession:
        if not _asks_for_connect(builder) and pyspark.SparkContext._active_spark_context is None:
            _add_overlap(builder)
        session = create()
        if _is_connect(session):
            warnings.warn(_OVER_CONNECT, OverlapWarning, stacklevel=2)
            return session
        call_class(session)
        if _PLUG_IN not in (session.sparkContext.getConf().get("spark.sql.extensions") or ""):
            warnings.warn(
                "Spark was already running without Overlap's plug-in. The functions of the overlap"
                " package work. For the plug-in, call spark.stop() first.",
                OverlapWarning,
                stacklevel=2,
            )
        return session

    vars(builder)["getOrCreate"] = get_or_create
    return builder


def active() -> SparkSession:
    """The running session, or else a new one."""
    try:
        return SparkSession.active()
    except PySparkRuntimeError:
        return configure(SparkSession.builder).getOrCreate()


def call_class(session: SparkSession) -> Any:
    """The Java class PythonCall, in the JVM of this session."""
    if _is_connect(session):
        raise UsageError(_OVER_CONNECT)
    jvm: Any = session._jvm
    _check_java(jvm)
    if _class_file(jvm, "PythonCall") is None:
        raise UsageError(
            "This Spark session started without the jar of this release of Overlap. Call"
            " spark.stop(), and start it by overlap.configure(SparkSession.builder).getOrCreate()."
            f" If a platform starts the session, install {jar()} as a library or give it to --jars,"
            " in place of any older jar. The overlap command works as it is, in a Spark of its own."
        )
    return jvm.io.overlap.cli.PythonCall


def _add_overlap(builder: SparkSession.Builder) -> None:
    options = list(builder._options.items())
    # Starts the JVM as getOrCreate would, unless spark-submit has. It knows the site's settings.
    pyspark.SparkContext._ensure_initialized(conf=pyspark.SparkConf().setAll(options))
    jvm: Any = pyspark.SparkContext._jvm
    _check_java(jvm)
    conf = pyspark.SparkConf().setAll(options)

    def append(setting: str, value: str) -> None:
        given = [each.strip() for each in (conf.get(setting) or "").split(",") if each.strip()]
        builder.config(setting, ",".join(dict.fromkeys([*given, value])))

    url = jvm.java.io.File(str(jar())).toURI().toURL()
    if _class_file(jvm, "Main") is None:
        # spark-submit adds --jars to this loader too.
        jvm.Thread.currentThread().getContextClassLoader().addURL(url)
    if url.toString() in (_class_file(jvm, "Main") or ""):
        append("spark.jars", jar().as_uri())
    append("spark.sql.extensions", _PLUG_IN)
    builder.config("spark.sql.catalog.overlap", conf.get("spark.sql.catalog.overlap", _FUNCTIONS))


def _class_file(jvm: Any, name: str) -> str | None:
    loader = jvm.Thread.currentThread().getContextClassLoader()
    url = loader.getResource(f"io/overlap/cli/{name}.class")
    return None if url is None else str(url.toString())


def _check_java(jvm: Any) -> None:
    java = int(jvm.System.getProperty("java.specification.version").removeprefix("1."))
    if java < _LEAST_JAVA:
        raise UsageError(
            f"Spark runs on Java {java}, and Overlap needs {_LEAST_JAVA}. Set JAVA_HOME, and start"
            " Python again."
        )


def _asks_for_connect(builder: SparkSession.Builder) -> bool:
    mode = builder._options.get("spark.api.mode", os.environ.get("SPARK_API_MODE", ""))
    is_named = "spark.remote" in builder._options or "SPARK_REMOTE" in os.environ
    return is_named or mode.lower() == "connect" or is_remote()


def _is_connect(session: SparkSession) -> bool:
    return type(session).__module__.startswith("pyspark.sql.connect")

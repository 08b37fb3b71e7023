"""Each day, the queries that were never seen before. For Airflow 3 and Spark on YARN.

The connection ``spark_default`` gives the master and the deploy mode. On YARN, and in any client
mode, spark-submit fails when Overlap does. Elsewhere, add a task that checks the report.
"""

from datetime import datetime, timedelta, timezone

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import DAG
from airflow.timetables.interval import CronDataIntervalTimetable

DATA = "hdfs:///data"

with DAG(
    dag_id="new_queries",
    # A run starts when its day has ended, and ds is that day. Under a plain "@daily", ds would be
    # the day that has just begun.
    schedule=CronDataIntervalTimetable("0 0 * * *", timezone="UTC"),
    start_date=datetime(2026, 1, 1, tzinfo=timezone.utc),
    catchup=False,
    # Of two days that run at once, one would fail and be retried.
    max_active_runs=1,
    # Wait for spark-submit. From Airflow 3.3 the operator otherwise needs YARN's REST API. Older
    # operators ignore a default argument that they do not know.
    default_args={"durable": False},
):
    SparkSubmitOperator(
        task_id="unseen",
        name="new-queries-{{ ds }}",
        application="/opt/overlap/overlap.jar",
        # From yarn.conf. As a properties_file, that would replace the site's spark-defaults.conf.
        conf={
            "spark.executor.instances": "8",
            "spark.executor.cores": "4",
            "spark.executor.memory": "4g",
            "spark.driver.memory": "4g",
            "spark.yarn.maxAppAttempts": "1",
            "spark.yarn.am.waitTime": "10min",
        },
        application_args=[
            "unseen",
            DATA + "/queries/day={{ ds }}",
            # The day's new queries are published as new-queries/batch=DAY. A retry leaves them as
            # they are, and fails if the day's input would now give others.
            "--history=" + DATA + "/new-queries",
            "--batch={{ ds }}",
            "--count",
            "--report=" + DATA + "/reports/new-queries-{{ ds }}.json",
            # Publish nothing from a day that is unfinished or nearly empty.
            "--require-success",
            "--min-input-rows=1000",
        ],
        retries=2,
        retry_delay=timedelta(minutes=10),
    )

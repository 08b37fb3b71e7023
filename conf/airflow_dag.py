"""Each day, the queries that were not seen the day before. For Airflow 3 and Spark on YARN.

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
    # Wait for spark-submit. From Airflow 3.3 the operator otherwise needs YARN's REST API. Older
    # operators ignore a default argument that they do not know.
    default_args={"durable": False},
):
    SparkSubmitOperator(
        task_id="subtract",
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
            "subtract",
            DATA + "/queries/day={{ ds }}",
            DATA + "/queries/day={{ macros.ds_add(ds, -1) }}",
            "--output=" + DATA + "/new-queries/day={{ ds }}",
            "--report=" + DATA + "/reports/new-queries-{{ ds }}.json",
            # Publish nothing from a day that is unfinished or nearly empty.
            "--require-success",
            "--min-input-rows=1000",
            # A rerun does nothing, unless the day's files have changed.
            "--skip-existing",
            "--overwrite",
        ],
        retries=2,
        retry_delay=timedelta(minutes=10),
    )

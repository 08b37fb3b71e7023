"""Each day, the queries that were not seen the day before. For Airflow 3 and Spark on YARN.

The connection ``spark_default`` gives the master and the deploy mode. On YARN, and in any client
mode, spark-submit fails when Overlap does. Elsewhere, add a task that checks the report.
"""

from datetime import datetime, timedelta, timezone

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import DAG

DATA = "hdfs:///data"

with DAG(
    dag_id="new_queries",
    schedule="@daily",
    start_date=datetime(2026, 1, 1, tzinfo=timezone.utc),
    catchup=False,
):
    SparkSubmitOperator(
        task_id="subtract",
        name="new-queries-{{ ds }}",
        application="/opt/overlap/overlap.jar",
        properties_file="/opt/overlap/conf/yarn.conf",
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

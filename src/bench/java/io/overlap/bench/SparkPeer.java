package io.overlap.bench;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;

import java.io.IOException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.sketch.BloomFilter;

/** Answers a job with Spark SQL alone. Its arguments are a {@link Trial} and the query. */
final class SparkPeer {
  /** Only reads and hashes the keys. It sums 32 bits of each hash, so the sum cannot overflow. */
  static final String SCAN_SQL =
      """
      SELECT concat(count(*), ' ', sum(xxhash64(key) & 4294967295)) AS key
      FROM (SELECT key FROM a UNION ALL SELECT key FROM b)
      """;

  /** Only reads and writes the first side. */
  static final String COPY_SQL = "SELECT * FROM a";

  private static final long ROWS_PER_PARTITION = 500_000;
  private static final int DEFAULT_PARTITIONS = 200;
  private static final String FILTER_CAP = "spark.sql.optimizer.runtime.bloomFilter.maxNum";

  private SparkPeer() {}

  public static void main(String[] arguments) throws IOException {
    Trial trial = Trial.parse(arguments);
    InputFormat format = trial.job().firstFormat();
    var manifest =
        Datasets.manifest(
            format.isGenerated() ? Datasets.dataset(trial.data(), format) : trial.input("a"));
    try (SparkSession spark = start(trial, manifest.rows() * trial.sides().size())) {
      trial.sides().forEach(side -> read(spark, trial, side).createOrReplaceTempView(side));
      Dataset<Row> answer =
          switch (trial.job().question()) {
            case APPROXIMATE -> approximate(spark, manifest.distinct());
            case DEDUPE -> spark.table("a").dropDuplicates("key");
            default -> spark.sql(arguments[arguments.length - 1]);
          };
      String result = trial.result().toString();
      switch (trial.job().resultFormat()) {
        case PARQUET_ROWS -> answer.write().parquet(result);
        case CSV -> answer.write().option("header", true).csv(result);
        default -> answer.select(col("key").cast("string")).write().text(result);
      }
    }
  }

  static SparkSession.Builder local() {
    return SparkSession.builder()
        .master("local[" + Trial.CORES + "]")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1");
  }

  private static SparkSession start(Trial trial, long rows) {
    return local()
        .config("spark.sql.warehouse.dir", trial.scratch().resolve("warehouse").toString())
        .config(
            "spark.sql.shuffle.partitions", Math.max(DEFAULT_PARTITIONS, rows / ROWS_PER_PARTITION))
        .getOrCreate();
  }

  private static Dataset<Row> read(SparkSession spark, Trial trial, String side) {
    String folder = trial.input(side).toString();
    if (trial.job().format(side).isParquet()) {
      return spark.read().parquet(folder);
    }
    if (trial.job().format(side) == InputFormat.CSV) {
      return spark.read().option("header", true).csv(folder);
    }
    String type = trial.job().hasIntegers() ? "long" : "string";
    return spark.read().text(folder).select(col("value").cast(type).as("key"));
  }

  /** Spark is told the true number of keys, and builds one filter a core instead of one a split. */
  private static Dataset<Row> approximate(SparkSession spark, long distinct) {
    spark.conf().set(FILTER_CAP + "Items", distinct);
    spark.conf().set(FILTER_CAP + "Bits", Long.MAX_VALUE);
    BloomFilter built =
        spark.table("b").coalesce(Trial.CORES).stat().bloomFilter("key", distinct, Check.FPP);
    Broadcast<BloomFilter> filter =
        JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(built);
    UDF1<byte[], Boolean> passes = key -> filter.value().mightContainBinary(key);
    return spark
        .table("a")
        .filter(udf(passes, DataTypes.BooleanType).apply(col("key").cast("binary")))
        .distinct();
  }
}

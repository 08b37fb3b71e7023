package io.overlap.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.input.files.Splits;
import io.overlap.input.records.Rows;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.model.Input;
import io.overlap.spark.Run;
import io.overlap.testing.Batches;
import io.overlap.testing.Cli;
import io.overlap.testing.Scans;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An input is read in the number of splits that the size of a split calls for. */
class ScanSplitsTest {
  private static final String MAX_PARTITION_BYTES = "spark.sql.files.maxPartitionBytes";
  private static final String OPEN_COST = "spark.sql.files.openCostInBytes";

  private final SparkSession spark = TestSpark.session().newSession();
  private final Run run = new Run(spark);

  @TempDir Path folder;

  @AfterEach
  void close() {
    run.close();
  }

  @ParameterizedTest
  @CsvSource({"txt, '', %d", "csv, 'k,v', '%d,\"a|b\"'", "jsonl, '', '{\"k\":%d}'"})
  void linesAreCutAcrossFiles(String suffix, String header, String line) {
    for (int part = 0; part < 10; part++) {
      String lines =
          IntStream.range(100 * part, 100 * part + 100)
              .mapToObj(key -> line.formatted(key).replace('|', '\n') + "\n")
              .collect(Collectors.joining());
      Cli.file(folder, part + "." + suffix, (header.isEmpty() ? "" : header + "\n") + lines);
    }
    Input input = Input.of(folder.toString());

    Scan scan = scanIn(11, suffix.equals("txt") ? input : input.withKey(List.of("k")));

    assertThat(scan.splits()).isEqualTo(11);
    assertThat(scan.keys().getNumPartitions()).isEqualTo(11);
    assertThat(keys(scan.keys())).isEqualTo(numbers(1000));
  }

  @Test
  void aTerabyteOfIntegersIsCutByItsSizeAsText() throws IOException {
    Path file = folder.resolve("a.u32le");
    try (var sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength(1L << 40);
    }

    assertThat(Scans.of(run, Input.of(file.toString()), 11L << 28).splits()).isEqualTo(1024);
  }

  @ParameterizedTest
  @CsvSource({"parquet, false", "orc, false", "parquet, true"})
  void sparksPartitionsGrowAndKeepTheOrderOfPaths(String format, boolean isTable) {
    Path files = folder.resolve("files");
    spark
        .range(0, 3000, 1, 1)
        .selectExpr("cast(id as string) as k", "cast(id / 500 as int) as part")
        .write()
        .format(format)
        .option("path", files.toString())
        .partitionBy("part")
        .saveAsTable("scan_splits");
    try {
      spark.conf().set(MAX_PARTITION_BYTES, 1);
      spark.conf().set(OPEN_COST, 0);
      Input input =
          isTable
              ? Input.of("scan_splits").withFormat("table")
              : Input.of(files.toString()).withWhere("true");
      Scan scan = scanIn(Splits.FEW + 4, input.withKey(List.of("k")));
      int splits = scan.splits();
      assertThat(splits).isBetween(Splits.FEW, Splits.FEW + 4);
      assertThat(scannedPartitions(scan.keys().rdd())).isBetween(2 * splits, 8 * splits);

      Rows rows = scan.source().rowsInPathOrder();

      assertThat(scan.keyOfEachRow(rows).getNumPartitions()).isEqualTo(splits);
      assertThat(scan.rows(rows).getNumPartitions()).isEqualTo(splits);
      if (isTable) {
        assertThat(keys(scan.keyOfEachRow(rows))).isEqualTo(numbers(3000));
        assertThat(keys(scan.rows(rows).map(RowBatch::keys))).isEqualTo(numbers(3000));
        Scan.checkUnchanged(List.of(scan));
      }
      assertThat(spark.conf().get(MAX_PARTITION_BYTES)).isEqualTo("1");
    } finally {
      spark.sql("drop table scan_splits");
    }
  }

  @Test
  void aFewOfSparksPartitionsStayAsTheyAre() {
    spark.range(0, 100, 1, 5).write().parquet(folder.resolve("a").toString());
    spark.conf().set(MAX_PARTITION_BYTES, "1m");

    assertThat(scanIn(1, Input.of(folder.resolve("a").toString()).withWhere("true")).splits())
        .isEqualTo(5);
  }

  @Test
  void aViewIsCoalescedAndAProgramsDatasetIsNot() {
    Dataset<Long> numbers = spark.range(0, 1000, 1, 1000);
    numbers.createOrReplaceTempView("numbers");

    assertThat(scanIn(1, Input.of("numbers").withFormat("table")).splits()).isEqualTo(Splits.FEW);
    assertThat(scanIn(1, Input.attached("numbers", numbers)).splits()).isEqualTo(1000);
  }

  @Test
  void countingTheSplitsOfAQueryRunsNoneOfIt() {
    spark
        .range(10)
        .selectExpr("if(id < 0, 0, raise_error('read')) as k")
        .distinct()
        .createOrReplaceTempView("failing");

    assertThat(scanIn(1, Input.of("failing").withFormat("table")).splits()).isOne();
  }

  private Scan scanIn(int splits, Input input) {
    long bytes = Scans.of(run, input, 1 << 20).source().estimatedBytes();
    return Scans.of(run, input, (bytes + splits - 1) / splits);
  }

  private static int scannedPartitions(RDD<?> rdd) {
    return rdd.dependencies().isEmpty()
        ? rdd.getNumPartitions()
        : scannedPartitions(rdd.dependencies().head().rdd());
  }

  private static List<String> keys(JavaRDD<KeyBatch> batches) {
    return batches.flatMap(batch -> Batches.keys(batch).iterator()).collect();
  }

  private static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toList();
  }
}

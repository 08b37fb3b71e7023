package io.overlap.testing;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSession;

/** The one Spark that all tests share. It retries a failed task once, as a cluster would. */
public final class TestSpark {
  private static final SparkSession SESSION =
      SparkSession.builder()
          .master("local[2,2]")
          .config("spark.ui.enabled", "false")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.sql.shuffle.partitions", "2")
          .config("spark.sql.warehouse.dir", "target/warehouse")
          .config("spark.shuffle.sort.bypassMergeThreshold", "2")
          .config("spark.buffer.pageSize", "1m")
          .config("spark.unsafe.exceptionOnMemoryLeak", "true")
          .getOrCreate();

  private TestSpark() {}

  /** The shuffle, cache and scratch files that Spark holds now. */
  public static List<File> scratchFiles() {
    return Arrays.stream(SparkEnv.get().blockManager().diskBlockManager().localDirs())
        .flatMap(folder -> Arrays.stream(folder.listFiles()))
        .flatMap(folder -> Arrays.stream(folder.listFiles()))
        .toList();
  }

  public static SparkSession session() {
    return SESSION;
  }
}

package io.overlap.bench;

import io.overlap.engine.Figures;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.lifecycle.Work;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.spark.LazySession;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/**
 * What no method on Spark can avoid: it starts Spark, then reads and hashes every key with
 * Overlap's readers. Its arguments are a {@link Trial}.
 */
final class Floor {
  private Floor() {}

  public static void main(String[] arguments) throws IOException {
    Trial trial = Trial.parse(arguments);
    List<Input> inputs =
        trial.sides().stream().map(side -> Input.of(trial.input(side).toString())).toList();
    Options options = Options.defaults().withReportFile(trial.report().toString());
    try (SparkSession spark = SparkPeer.local().getOrCreate()) {
      Lifecycle.run(
          new Request(LazySession.of(spark), "floor", inputs, options),
          job ->
              new Work(
                  "floor",
                  true,
                  () -> {
                    job.scans()
                        .forEach(
                            scan -> scan.keys().mapPartitions(Floor::hash).fold(0L, Long::sum));
                    return new Findings(Findings.keys(0), Figures.NONE);
                  }));
    }
  }

  private static Iterator<Long> hash(Iterator<KeyBatch> batches) {
    long[] hashes = new long[KeyBatch.CAPACITY];
    long sum = 0;
    while (batches.hasNext()) {
      KeyBatch keys = batches.next();
      KeyHash.FAST.hash(keys, 0, hashes);
      sum += Arrays.stream(hashes, 0, keys.size()).sum();
    }
    return List.of(sum).iterator();
  }
}

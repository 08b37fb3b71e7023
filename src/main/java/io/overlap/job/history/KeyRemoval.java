package io.overlap.job.history;

import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.engine.rows.RowMarks;
import io.overlap.engine.rows.RowSide;
import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.input.records.KeySource;
import io.overlap.job.lifecycle.Job;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Compression;
import io.overlap.model.Input;
import io.overlap.model.OverlapException;
import io.overlap.model.internal.Formats;
import io.overlap.output.format.ColumnarFiles;
import io.overlap.output.format.PartFiles;
import io.overlap.output.format.ResultRows;
import io.overlap.output.format.TextLines;
import io.overlap.spark.PartitionSum;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.storage.Storage;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.Tasks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;

/**
 * The Spark jobs of {@code forget}. The history's keys are looked up in the input as rows are for
 * {@code --rows}, so only the indexes of the matches come back, and no key leaves its batch.
 */
final class KeyRemoval {
  private final Job job;
  private final Run run;
  private final History history;
  private final Map<String, BatchRecord> records;
  private final BatchRecord form;
  private final List<String> batchOfSplit;
  private final Scan scan;
  private final PartitionAccumulator<Integer> keysOfSplit;

  KeyRemoval(Job job, History history, Map<String, BatchRecord> records, BatchRecord form) {
    this.job = job;
    this.history = history;
    this.records = records;
    this.form = form;
    run = job.run();
    var splits = new BatchSplits(job, history, form);
    batchOfSplit = splits.batches();
    Source stored =
        StoredKeys.open(
            job, Input.attached(history.name(), (Function<Run, KeySource>) same -> splits));
    // Scanned with the input, the history shows a first key that was taken for a CSV header.
    scan = Scan.of(run, List.of(job.sources().get(0), stored), Long.MAX_VALUE).get(1);
    keysOfSplit = run.newAccumulator();
  }

  ExecutionPlan<RowMarks.Marked> plan() {
    var rows =
        new RowSide(
            job.sideOf(scan),
            this::countedKeys,
            () -> scan.keys().mapPartitions(KeyRemoval::asRows),
            Optional::empty);
    return job.planner()
        .rows(Selection.intersect(2), rows, List.of(Redaction.of(job.sides().get(0))));
  }

  /** Runs the lookup, and counts its matches. It refuses a history that is damaged. */
  Found count(RowMarks.Marked marked) {
    JavaRDD<KeyBatch> rest = marked.checkedBatches(false).map(RowBatch::keys);
    Map<Integer, Integer> counted = keysOfSplit.byPartition();
    List<Integer> keys =
        IntStream.range(0, rest.getNumPartitions())
            .mapToObj(split -> counted.getOrDefault(split, 0))
            .toList();
    Map<String, Long> held = sumByBatch(keys);
    records.forEach(
        (name, record) ->
            StoredKeys.checkCount(history.name(), record.keys(), held.getOrDefault(name, 0L)));
    // The marks are indexes, so they can be counted on placeholders without reading the keys again.
    JavaRDD<Boolean> placeholders =
        run.spark()
            .parallelize(keys, keys.size())
            .flatMap(count -> Collections.nCopies(count, true).iterator());
    List<Integer> matches =
        run.step(
            "Counting the keys to forget",
            () -> marked.each(placeholders, true).mapPartitions(KeyRemoval::size).collect());
    Scan.checkUnchanged(List.of(scan));
    return new Found(rest, keys, matches);
  }

  /** Where the keys to forget are. */
  final class Found {
    private final JavaRDD<KeyBatch> rest;
    private final Map<String, Long> byBatch;
    // The splits of the batches that hold a match, and how many keys stay in each of those.
    private final List<Integer> splits;
    private final List<Integer> staying;

    private Found(JavaRDD<KeyBatch> rest, List<Integer> keys, List<Integer> matches) {
      this.rest = rest;
      byBatch = sumByBatch(matches);
      splits =
          IntStream.range(0, batchOfSplit.size())
              .filter(split -> byBatch.containsKey(batchOfSplit.get(split)))
              .boxed()
              .toList();
      staying = splits.stream().map(split -> keys.get(split) - matches.get(split)).toList();
    }

    /** How many keys each batch loses, if it loses any. */
    Map<String, Long> byBatch() {
      return byBatch;
    }

    /** Writes the other keys of those batches in one job, and returns each batch's parts. */
    Map<String, List<FileStatus>> writeRest(Path folder) throws IOException {
      JavaRDD<KeyBatch> keys = Partitions.some(rest, Set.copyOf(splits));
      long written = run.step("Rewriting the batches", () -> write(keys, folder));
      Map<Integer, FileStatus> parts = new HashMap<>();
      for (FileStatus file : run.storage().fileSystem(folder).listStatus(folder)) {
        String[] words = file.getPath().getName().split("[-.]", -1);
        if (words[0].equals("part")) {
          parts.put(Integer.valueOf(words[1]), file);
        }
      }
      Map<String, List<FileStatus>> ofBatches = new HashMap<>();
      long arrived = 0;
      for (int task = 0; task < splits.size(); task++) {
        FileStatus part = parts.get(task);
        if (part != null && staying.get(task) > 0) {
          String batch = batchOfSplit.get(splits.get(task));
          ofBatches.computeIfAbsent(batch, first -> new ArrayList<>()).add(part);
          arrived += staying.get(task);
        }
      }
      long expected = staying.stream().mapToLong(Integer::longValue).sum();
      if (written != expected || arrived != expected) {
        throw new OverlapException(
            "Of the %d keys that were to stay, %d were written, and %d arrived in %s."
                .formatted(expected, written, arrived, Storage.display(folder)));
      }
      return ofBatches;
    }
  }

  /** Each task writes one part, which has the task's number. */
  private long write(JavaRDD<KeyBatch> keys, Path folder) {
    if (form.format().equals(Formats.TEXT)) {
      return PartFiles.writeEach(run, TextLines.encode(keys), Compression.NONE, folder);
    }
    var written = new PartitionSum(run);
    ResultRows.ofKeys(written.over(keys, KeyBatch::size), form.storedKey())
        .toFrame(run.session())
        .write()
        .options(ColumnarFiles.stagingOptions(run))
        .option("maxRecordsPerFile", 0)
        .parquet(folder.toString());
    return written.value();
  }

  /** The sums that are not zero. */
  private Map<String, Long> sumByBatch(List<Integer> bySplit) {
    Map<String, Long> sums = new TreeMap<>();
    for (int split = 0; split < batchOfSplit.size(); split++) {
      if (bySplit.get(split) > 0) {
        sums.merge(batchOfSplit.get(split), bySplit.get(split).longValue(), Long::sum);
      }
    }
    return sums;
  }

  private JavaRDD<KeyBatch> countedKeys() {
    PartitionAccumulator<Integer> counts = keysOfSplit;
    return scan.keys()
        .mapPartitionsWithIndex(
            (split, batches) -> {
              int[] count = {0};
              return Tasks.iterate(
                  () -> {
                    if (!batches.hasNext()) {
                      counts.record(split, count[0]);
                      return null;
                    }
                    KeyBatch keys = batches.next();
                    count[0] += keys.size();
                    return keys;
                  });
            },
            false);
  }

  /** Each key with an empty row. */
  private static Iterator<RowBatch> asRows(Iterator<KeyBatch> batches) {
    var rows = new RowBatch();
    return Tasks.map(
        batches,
        keys -> {
          rows.keys().borrow(keys.bytes());
          rows.rows().borrow(keys.bytes());
          for (int i = 0; i < keys.size(); i++) {
            rows.keys().addSlice(keys.offset(i), keys.length(i));
            rows.rows().addSlice(0, 0);
          }
          return rows;
        });
  }

  private static Iterator<Integer> size(Iterator<Boolean> elements) {
    int size = 0;
    for (; elements.hasNext(); elements.next()) {
      size++;
    }
    return List.of(size).iterator();
  }
}

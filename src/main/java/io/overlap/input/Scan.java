package io.overlap.input;

import io.overlap.input.files.BatchReader;
import io.overlap.input.files.FilePiece;
import io.overlap.input.files.ReadCounts;
import io.overlap.input.files.Splits;
import io.overlap.input.records.Batchers;
import io.overlap.input.records.CompactReader;
import io.overlap.input.records.KeyRule;
import io.overlap.input.records.Rows;
import io.overlap.kernel.integers.ValueChunk;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.spark.Run;
import io.overlap.spark.rows.RowConversion;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.Readings;
import io.overlap.spark.task.Tasks;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Passes over one source. Each split is counted once however often it is read, and a split that
 * reads differently the second time fails the job.
 */
public final class Scan {
  // Opening a file takes time that its size does not show, so many small files get more splits.
  private static final int FILES_WORTH_A_SPLIT = 64;
  private static final int MOST_FILES_OF_A_SPLIT = 8192;

  private final Run run;
  private final Source source;
  private final List<KeyCheck> checks;
  private final int wantedSplits;
  private final PartitionAccumulator<ReadCounts> counts;
  private final Readings contents;
  // Checksums by keys' hashes, which Spark's reader makes even if Parquet's pages are read too.
  private final Readings hashedContents;
  // Only the checksums of the stored bytes, since a reading without keys counts no rows.
  private final Readings storedBytes;
  private final Readings rowValues;
  private int splits;

  private Scan(Run run, Source source, List<KeyCheck> checks, long splitBytes) {
    this.run = run;
    this.source = source;
    this.checks = checks;
    wantedSplits = wantedSplits(source, splitBytes, run.capacity().leastTasks());
    counts = run.newAccumulator();
    contents = newReadings(run, source);
    hashedContents = newReadings(run, source);
    storedBytes = newReadings(run, source);
    rowValues = newReadings(run, source);
    if (!source.isRepeatable()) {
      run.scratch().expectUnrepeatableInput();
    }
  }

  /**
   * A scan of each of {@code sources}, which are all those of a job.
   *
   * @param splitBytes how much of {@link Source#estimatedBytes} one task reads
   */
  public static List<Scan> of(Run run, List<Source> sources, long splitBytes) {
    List<List<KeyCheck>> checks = Ambiguities.checks(run, sources);
    return IntStream.range(0, sources.size())
        .mapToObj(i -> new Scan(run, sources.get(i), checks.get(i), splitBytes))
        .toList();
  }

  /**
   * The check for changed inputs, once a result is computed. It throws if a file of {@code scans}
   * is not as listed, or if any two readings of a partition in the whole run differed. After it, a
   * task fails if it reads other rows.
   */
  public static void checkUnchanged(List<Scan> scans) {
    scans.forEach(scan -> scan.source.records().checkFilesUnchanged());
    scans.stream().map(scan -> scan.run).distinct().forEach(Run::pinReadings);
  }

  /** Lets the readers guess where records start. The caller must then call {@link #checkCuts}. */
  public void guessCuts() {
    source.records().guessCuts();
  }

  /** Throws {@link Splits.Miscut} if a guess was wrong, which voids any result or failure. */
  public void checkCuts() {
    if (source.records().isMiscut(wantedSplits, counts.byPartition().size())) {
      throw new Splits.Miscut(source.name());
    }
  }

  public Source source() {
    return source;
  }

  /** How many partitions {@link #keys} has. It is an estimate where finding out would read data. */
  public int splits() {
    if (splits == 0) {
      splits =
          source
              .records()
              .splitsIfCuttingReads(wantedSplits)
              .orElseGet(() -> source.keyReaders(wantedSplits).getNumPartitions());
    }
    return splits;
  }

  /** A task may stop early; only splits that are read to their end are counted. */
  public JavaRDD<KeyBatch> keys() {
    return checked(read(source.keyReaders(wantedSplits), counting()), keys -> keys);
  }

  /** The keys of an integer source, as bits where it stores them so. */
  public JavaRDD<ValueChunk> values() {
    return read(source.chunkReaders(wantedSplits), counting());
  }

  /**
   * The keys for a sample, whose reading is not counted. They come in one split if dividing the
   * input into splits would read data.
   */
  public JavaRDD<KeyBatch> keysToSample() {
    return read(source.keyReaders(splitsToSample()), AtEnd.NOTHING);
  }

  /** The key of each of the {@link #rows}, which is empty where it is missing. */
  public JavaRDD<KeyBatch> keyOfEachRow(Rows rows) {
    AtEnd atEnd =
        rows.areLines() && rows.withoutKeys().isPresent()
            ? counting().and(summingBytes())
            : counting();
    return checked(read(source.keyOfEachRow(rows, wantedSplits), atEnd), keys -> keys);
  }

  /** In the partitions of {@link #keys}, and with the rows whose key is missing. */
  public JavaRDD<RowBatch> rows(Rows rows) {
    return counted(Batchers.rows(rows, wantedSplits, source.keyRule(rows)));
  }

  /** The {@link #rows} after {@code conversion}, as a {@link CompactReader} gives them. */
  public JavaRDD<RowBatch> compactRows(Rows rows, RowConversion conversion) {
    return counted(compactReaders(rows, conversion));
  }

  /** The {@link #compactRows} for a sample, as {@link #keysToSample} has the keys. */
  public JavaRDD<RowBatch> compactRowsToSample(Rows rows, RowConversion conversion) {
    return read(compactReaders(rows, conversion, splitsToSample()), AtEnd.NOTHING);
  }

  /** A reader of each split's {@link #compactRows}. What it reads is not counted or checked. */
  public JavaRDD<CompactReader> compactReaders(Rows rows, RowConversion conversion) {
    return compactReaders(rows, conversion, wantedSplits);
  }

  private JavaRDD<CompactReader> compactReaders(Rows rows, RowConversion conversion, int count) {
    KeyRule rule = source.keyRule(rows);
    return rows.scan().readers().apply(count).map(one -> new CompactReader(one, rule, conversion));
  }

  private int splitsToSample() {
    return source.records().splitsIfCuttingReads(1).isPresent() ? 1 : wantedSplits;
  }

  private JavaRDD<RowBatch> counted(JavaRDD<? extends BatchReader<RowBatch>> readers) {
    JavaRDD<RowBatch> batches = checked(read(readers, counting()), RowBatch::keys);
    Readings values = rowValues;
    // The checksum of such a source covers only its keys.
    return source.isRepeatable()
        ? batches
        : batches.mapPartitionsWithIndex((split, all) -> summed(all, split, values), false);
  }

  /**
   * The {@code rows} with every key empty, if they are lines that can be read so. Their keys must
   * be read too, for the checks and counts.
   */
  public Optional<JavaRDD<RowBatch>> linesWithoutKeys(Rows rows) {
    return rows.withoutKeys()
        .filter(readers -> rows.areLines())
        .map(readers -> Batchers.bareLines(readers.apply(wantedSplits)))
        .map(lines -> read(lines, summingBytes()));
  }

  /**
   * The {@code rows} as their reader gives them, each valid until the next, if they can be read
   * without their keys. The caller must check their number against that of the keys.
   */
  public Optional<JavaRDD<InternalRow>> unpackedRows(Rows rows) {
    return rows.withoutKeys()
        .filter(readers -> !rows.areLines() && source.isRepeatable())
        .map(readers -> read(readers.apply(wantedSplits), AtEnd.NOTHING));
  }

  /** The totals of the splits that were read so far. */
  public ReadCounts counts() {
    var total = new ReadCounts();
    counts.value().forEach(total::add);
    return total;
  }

  private static int wantedSplits(Source source, long splitBytes, int leastTasks) {
    int files = source.files().map(all -> all.files().size()).orElse(0);
    long byKeys = (source.estimatedBytes() - 1) / splitBytes + 1;
    long byRows = Math.min((source.estimatedRowBytes() - 1) / splitBytes + 1, Splits.FEW);
    long byFiles =
        Math.max(Math.min(files / FILES_WORTH_A_SPLIT, leastTasks), files / MOST_FILES_OF_A_SPLIT);
    return Math.toIntExact(Math.max(Math.max(1, byKeys), Math.max(byRows, byFiles)));
  }

  private static Readings newReadings(Run run, Source source) {
    Readings readings = run.newReadings(source.name());
    // Starting over would not help, as something is writing to the files.
    return source.isRepeatable()
        ? readings.failingWith(() -> FilePiece.changed(source.name()))
        : readings;
  }

  private interface KeysOf<B> extends Function<B, KeyBatch>, Serializable {}

  private <B> JavaRDD<B> checked(JavaRDD<B> batches, KeysOf<B> keysOf) {
    List<KeyCheck> shipped = checks;
    return shipped.isEmpty()
        ? batches
        : batches.map(
            batch -> {
              shipped.forEach(check -> check.check(keysOf.apply(batch)));
              return batch;
            });
  }

  /** What a task records once it has read a whole split. */
  private interface AtEnd extends Serializable {
    AtEnd NOTHING = (split, seen) -> {};

    void record(int split, ReadCounts seen);

    default AtEnd and(AtEnd other) {
      return (split, seen) -> {
        record(split, seen);
        other.record(split, seen);
      };
    }
  }

  private AtEnd counting() {
    Readings checksums = contents;
    Readings hashes = hashedContents;
    PartitionAccumulator<ReadCounts> all = counts;
    return (split, seen) -> {
      (seen.hashesKeys ? hashes : checksums).record(split, 31 * seen.fingerprint + seen.rows);
      all.record(split, seen);
    };
  }

  private AtEnd summingBytes() {
    Readings checksums = storedBytes;
    return (split, seen) -> checksums.record(split, seen.fingerprint);
  }

  private static <B, R extends BatchReader<B>> JavaRDD<B> read(JavaRDD<R> readers, AtEnd atEnd) {
    return readers.mapPartitionsWithIndex(
        (split, one) -> {
          BatchReader<B> reader = Tasks.closeAtEnd(one.next());
          return Tasks.iterate(
              () -> {
                B batch = reader.next();
                if (batch == null) {
                  atEnd.record(split, reader.counts());
                  reader.close();
                }
                return batch;
              });
        },
        false);
  }

  private static Iterator<RowBatch> summed(Iterator<RowBatch> batches, int split, Readings sums) {
    long[] hashes = new long[KeyBatch.CAPACITY];
    long[] sum = {0};
    return Tasks.iterate(
        () -> {
          if (!batches.hasNext()) {
            sums.record(split, sum[0]);
            return null;
          }
          RowBatch batch = batches.next();
          KeyHash.FAST.hash(batch.rows(), 0, hashes);
          sum[0] += Arrays.stream(hashes, 0, batch.size()).sum();
          return batch;
        });
  }
}

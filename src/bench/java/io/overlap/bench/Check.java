package io.overlap.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.overlap.generator.Generator;
import io.overlap.generator.Manifest;
import io.overlap.generator.Rows;
import io.overlap.model.internal.Sizes;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Judges the results of one job against the generator's answers. */
final class Check {
  /** Overlap's default false-positive rate, which the peer is asked for too. */
  static final double FPP = 0.01;

  private static final long SPARK_HASH_SEED = 42;

  /** Whether a result is right, and what it holds or how it is wrong. */
  record Verdict(boolean right, String text) {
    Verdict and(Verdict other) {
      return new Verdict(right && other.right, text + "; " + other.text);
    }
  }

  /** A count and a sum of hashes, which no order of lines changes. */
  private record Digest(long count, long checksum) {
    static Digest of(LongStream hashes) {
      LongSummaryStatistics all = hashes.summaryStatistics();
      return new Digest(all.getCount(), all.getSum());
    }

    Digest plus(long moreCount, long moreChecksum) {
      return new Digest(count + moreCount, checksum + moreChecksum);
    }

    Verdict against(Digest expected) {
      boolean right = equals(expected);
      return new Verdict(right, right ? toString() : this + " instead of " + expected);
    }

    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%,d, checksum %016x", count, checksum);
    }
  }

  /** Hashes the lines of one file, and counts those that do not sort after the line before. */
  private static final class OrderCheckingHasher implements LineHashes.Hasher {
    private byte[] previous = new byte[0];
    private int previousLength;
    private long linesOutOfOrder;

    @Override
    public long hash(byte[] bytes, int start, int length) {
      if (Arrays.compareUnsigned(previous, 0, previousLength, bytes, start, start + length) >= 0) {
        linesOutOfOrder++;
      }
      if (length > previous.length) {
        previous = new byte[length];
      }
      System.arraycopy(bytes, start, previous, 0, length);
      previousLength = length;
      return LineHashes.DEFAULT.hash(bytes, start, length);
    }
  }

  private final Generator generator;
  private final Manifest manifest;
  private final Tables tables = new Tables();
  private @Nullable Digest expected;

  Check(Generator generator) {
    this.generator = generator;
    manifest = generator.manifest();
  }

  Verdict judge(Tool tool, Trial trial) throws IOException, SQLException {
    if (tool == Tool.FLOOR) {
      return rowsRead(trial);
    }
    if (tool == Tool.SPARK_SCAN) {
      return keysScanned(trial);
    }
    if (tool == Tool.SPARK_COPY) {
      return parquetDigest(DuckDbPeer.scan(trial.result(), InputFormat.PARQUET_ROWS))
          .against(parquetDigest(DuckDbPeer.scan(trial.input("a"), InputFormat.PARQUET_ROWS)));
    }
    return switch (trial.job().question()) {
      case INTERSECT -> keys(trial.result(), generator.intersect());
      case SUBTRACT -> keys(trial.result(), generator.subtract());
      case UNION -> keys(trial.result(), generator.union());
      case SORTED_UNION -> sortedKeys(trial.result(), generator.union());
      case ONCE -> keys(trial.result(), generator.firstOnce());
      case APPROXIMATE -> approximate(trial.result());
      case SUBTRACT_ROWS ->
          trial.job().resultFormat().isParquet() ? parquetRows(trial) : lineRows(trial);
      case TOP, DEDUPE, LATEST, MOST_CLICKED, DIFF, TOLERANT_DIFF -> tables.judge(tool, trial);
      case UNSEEN -> keys(Histories.takeBatch(trial), Histories.unseen(generator));
      case REGIONS -> regions(tool.isOverlap() ? reportedRegions(trial) : writtenRegions(trial));
    };
  }

  /** Whether a report shows that the job stayed within its bucket memory by splitting. */
  static Verdict splitting(JsonNode report) {
    JsonNode buckets = report.required("buckets");
    long splits = buckets.required("split").asLong();
    long peakBytes = buckets.required("peakTaskMemoryBytes").asLong();
    return new Verdict(
        peakBytes <= Sizes.parse(Job.SPLITTING_MEMORY),
        "buckets split %d, depth %d, peak task memory %d bytes"
            .formatted(splits, buckets.required("maxDepth").asInt(), peakBytes));
  }

  private Verdict rowsRead(Trial trial) throws IOException {
    long rows = 0;
    for (JsonNode input : new ObjectMapper().readTree(trial.report().toFile()).path("inputs")) {
      rows += input.path("rows").asLong();
    }
    return new Verdict(
        rows
            == (trial.job() == Job.UNSEEN
                ? manifest.rows() + 2 * manifest.intersect()
                : manifest.rows() * trial.sides().size()),
        String.format(Locale.ROOT, "%,d rows read and hashed", rows));
  }

  /** Repeats the sum of {@link SparkPeer#SCAN_SQL} over the generator's keys. */
  private Verdict keysScanned(Trial trial) throws IOException {
    LineHashes.Hasher hasher =
        (bytes, start, length) ->
            XXH64.hashUnsafeBytes(
                    bytes, (long) Platform.BYTE_ARRAY_OFFSET + start, length, SPARK_HASH_SEED)
                & 0xFFFF_FFFFL;
    Digest truth =
        Digest.of(
            LongStream.concat(
                LineHashes.ofRows(generator.side(0), InputFormat.TEXT, value -> true, hasher),
                LineHashes.ofRows(generator.side(1), InputFormat.TEXT, value -> true, hasher)));
    Digest found = new Digest(0, 0);
    for (Path part : Datasets.parts(trial.result())) {
      for (String line : Files.readAllLines(part)) {
        String[] fields = line.split(" ", 2);
        found = found.plus(Long.parseLong(fields[0]), Long.parseLong(fields[1]));
      }
    }
    return found.against(truth);
  }

  private Verdict keys(Path result, Rows truth) throws IOException {
    return Digest.of(LineHashes.ofFiles(result)).against(expectedKeys(truth));
  }

  private Digest expectedKeys(Rows truth) {
    if (expected == null) {
      expected = Digest.of(LineHashes.ofRows(truth));
    }
    return expected;
  }

  private Verdict sortedKeys(Path result, Rows truth) throws IOException {
    List<Path> files = Datasets.parts(result);
    if (files.size() != 1) {
      return new Verdict(false, files.size() + " files instead of one");
    }
    var hasher = new OrderCheckingHasher();
    Verdict keys = Digest.of(LineHashes.ofFiles(result, hasher)).against(expectedKeys(truth));
    boolean ordered = hasher.linesOutOfOrder == 0;
    return keys.and(
        new Verdict(
            ordered, ordered ? "in order" : "lines out of order: " + hasher.linesOutOfOrder));
  }

  private Verdict approximate(Path result) throws IOException {
    long[] found = LineHashes.ofFiles(result).sorted().toArray();
    long missing =
        LineHashes.ofRows(generator.intersect())
            .filter(hash -> Arrays.binarySearch(found, hash) < 0)
            .count();
    if (missing > 0) {
      return new Verdict(false, missing + " true matches are missing");
    }
    for (int i = 1; i < found.length; i++) {
      if (found[i] == found[i - 1]) {
        return new Verdict(false, "a key is listed twice");
      }
    }
    double percent = 100.0 * (found.length - manifest.intersect()) / manifest.subtract();
    return new Verdict(
        true,
        String.format(
            Locale.ROOT, "%,d, every true match, %.3f%% false positives", found.length, percent));
  }

  /** Rows of CSV or JSON Lines must have the bytes of their input, and each CSV file a header. */
  private Verdict lineRows(Trial trial) throws IOException {
    InputFormat format = trial.job().resultFormat();
    if (expected == null) {
      long[] shared = sortedValues(generator.intersect());
      expected =
          Digest.of(
              LineHashes.ofRows(
                  generator.side(0),
                  format,
                  value -> Arrays.binarySearch(shared, value) < 0,
                  LineHashes.DEFAULT));
    }
    long headers = format == InputFormat.CSV ? Datasets.parts(trial.result()).size() : 0;
    return Digest.of(LineHashes.ofFiles(trial.result()))
        .plus(-headers, -headers * LineHashes.of(Line.CSV_HEADER))
        .against(expected);
  }

  private static long[] sortedValues(Rows rows) {
    long[] values = new long[Math.toIntExact(rows.count())];
    rows.part(0, 1).read(values);
    Arrays.sort(values);
    return values;
  }

  /** The true rows are those of the input whose key the generator does not list as shared. */
  private Verdict parquetRows(Trial trial) throws IOException, SQLException {
    if (expected == null) {
      Path shared = trial.folder().resolve("shared-keys");
      LineFiles.write(generator.intersect(), InputFormat.TEXT, shared);
      String kept =
          "%s ANTI JOIN %s USING (key)"
              .formatted(
                  DuckDbPeer.scan(trial.input("a"), InputFormat.PARQUET_ROWS),
                  DuckDbPeer.scan(shared, InputFormat.TEXT));
      expected = new Digest(manifest.subtractRows(), parquetDigest(kept).checksum());
    }
    return parquetDigest(DuckDbPeer.scan(trial.result(), InputFormat.PARQUET_ROWS))
        .against(expected);
  }

  private static Digest parquetDigest(String rows) throws SQLException {
    String query =
        "SELECT count(*), coalesce(sum(hash(key, id, clicks, score, country)), 0) FROM " + rows;
    try (Connection connection = DuckDbPeer.connect();
        Statement sql = connection.createStatement();
        ResultSet sums = sql.executeQuery(query)) {
      sums.next();
      return new Digest(sums.getLong(1), new BigInteger(sums.getString(2)).longValue());
    }
  }

  private Verdict regions(Map<Integer, Long> found) {
    var truth =
        new TreeMap<>(
            Map.of(1, manifest.subtract(), 2, manifest.subtract(), 3, manifest.intersect()));
    truth.values().removeIf(count -> count == 0);
    boolean right = found.equals(truth);
    return new Verdict(
        right, "regions " + (right ? found.values() : found + " instead of " + truth));
  }

  private static Map<Integer, Long> reportedRegions(Trial trial) throws IOException {
    Map<Integer, Long> regions = new TreeMap<>();
    for (JsonNode region : new ObjectMapper().readTree(trial.report().toFile()).path("regions")) {
      int sides = 0;
      for (JsonNode input : region.path("inputs")) {
        sides |= 1 << trial.sides().indexOf(input.asText());
      }
      regions.put(sides, region.path("count").asLong());
    }
    return regions;
  }

  private static Map<Integer, Long> writtenRegions(Trial trial) throws IOException {
    Map<Integer, Long> regions = new TreeMap<>();
    for (Path part : Datasets.parts(trial.result())) {
      for (String line : Files.readAllLines(part)) {
        String[] fields = line.split(" ", 2);
        regions.put(Integer.valueOf(fields[0]), Long.valueOf(fields[1]));
      }
    }
    return regions;
  }
}

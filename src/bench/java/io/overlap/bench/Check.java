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
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Judges the results of one job against the generator's answers. */
final class Check {
  /** Overlap's default false-positive rate, which the peer is asked for too. */
  static final double FPP = 0.01;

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

    Verdict against(Digest expected) {
      boolean right = equals(expected);
      return new Verdict(right, right ? toString() : this + " instead of " + expected);
    }

    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%,d, checksum %016x", count, checksum);
    }
  }

  private final Generator generator;
  private final Manifest manifest;
  private @Nullable Digest expected;

  Check(Generator generator) {
    this.generator = generator;
    manifest = generator.manifest();
  }

  Verdict judge(Tool tool, Trial trial) throws IOException, SQLException {
    if (tool == Tool.FLOOR) {
      return rowsRead(trial);
    }
    return switch (trial.job().question()) {
      case INTERSECT -> keys(trial.result(), generator.intersect());
      case SUBTRACT -> keys(trial.result(), generator.subtract());
      case UNION -> keys(trial.result(), generator.union());
      case ONCE -> keys(trial.result(), generator.firstOnce());
      case APPROXIMATE -> approximate(trial.result());
      case SUBTRACT_ROWS -> rows(trial.result());
      case REGIONS ->
          regions(tool == Tool.OVERLAP ? reportedRegions(trial) : writtenRegions(trial));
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
        rows == manifest.rows() * trial.sides().size(),
        String.format(Locale.ROOT, "%,d rows read and hashed", rows));
  }

  private Verdict keys(Path result, Rows truth) throws IOException {
    if (expected == null) {
      expected = Digest.of(LineHashes.ofRows(truth));
    }
    return Digest.of(LineHashes.ofFiles(result)).against(expected);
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

  /** The manifest gives the number of rows, and the first tool the checksum for the others. */
  private Verdict rows(Path result) throws SQLException {
    String query =
        "SELECT count(*), coalesce(sum(hash(key, id, clicks, score, country)), 0)"
            + " FROM read_parquet("
            + DuckDbPeer.literal(result.resolve("part-*"))
            + ")";
    try (Connection connection = DuckDbPeer.connect();
        Statement sql = connection.createStatement();
        ResultSet sums = sql.executeQuery(query)) {
      sums.next();
      Digest digest = new Digest(sums.getLong(1), new BigInteger(sums.getString(2)).longValue());
      if (expected == null) {
        expected = new Digest(manifest.subtractRows(), digest.checksum());
      }
      return digest.against(expected);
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

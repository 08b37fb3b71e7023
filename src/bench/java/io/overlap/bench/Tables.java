package io.overlap.bench;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * Judges the results that are tables against what DuckDB, with no memory limit, finds in the
 * inputs.
 */
final class Tables {
  // Of every 300 rows, one is removed, one is changed and one is added.
  private static final String CHANGED =
      """
      SELECT key, id, clicks + (id %% 300 = 1)::INTEGER AS clicks, score, country FROM %1$s WHERE id %% 300 <> 0
      UNION ALL SELECT key, -id, clicks, score, country FROM %1$s WHERE id %% 300 = 2
      """;

  private final Map<String, String> truths = new HashMap<>();

  static void write(Path rows, InputFormat format, Path folder) throws IOException {
    String table = DuckDbPeer.scan(rows, InputFormat.PARQUET_ROWS);
    String query = format == InputFormat.LONG_ROWS ? "FROM " + table : CHANGED.formatted(table);
    if (format != InputFormat.CHANGED_ROWS) {
      query = "SELECT *, repeat(md5(id::VARCHAR), 30) AS note FROM (%s)".formatted(query);
    }
    Files.createDirectories(folder.getParent());
    try (Connection connection = DuckDbPeer.connect();
        Statement sql = connection.createStatement()) {
      sql.execute(
          "COPY (%s) TO %s (format parquet, filename_pattern 'part-{i}', file_size_bytes '128MB')"
              .formatted(query, DuckDbPeer.literal(folder)));
    } catch (SQLException failure) {
      throw new IOException(failure);
    }
  }

  Check.Verdict judge(Tool tool, Trial trial) throws SQLException {
    String result =
        "read_csv(%s, header = true, delim = ',', all_varchar = true)"
            .formatted(DuckDbPeer.files(trial.result()));
    String first = DuckDbPeer.scan(trial.input("a"), trial.job().firstFormat());
    return switch (trial.job().question()) {
      case TOP ->
          compare(
              "key, count::BIGINT, row_number() OVER ()",
              result,
              "(WITH a AS (FROM %s), b AS (FROM %s) %s)"
                  .formatted(
                      first,
                      DuckDbPeer.scan(trial.input("b"), InputFormat.TEXT),
                      Question.TOP.sql().orElseThrow()));
      // The ids rise with the rows. Only Overlap promises the first row of each key.
      case DEDUPE ->
          compare(
              tool.isOverlap() ? "key, id::BIGINT" : "key",
              result,
              "(SELECT key, min(id::BIGINT) AS id FROM %s GROUP BY key)".formatted(first));
      case LATEST -> compareHighest(tool, "time", result, first);
      case MOST_CLICKED ->
          compareHighest(
              tool, "clicks", DuckDbPeer.scan(trial.result(), InputFormat.PARQUET_ROWS), first);
      default ->
          compare(
              "change, id::BIGINT",
              result + " WHERE change <> 'before'",
              """
          (SELECT ['removed', 'after', 'added'][id %% 300 + 1] AS change, if(id %% 300 = 2, -id, id) AS id
           FROM %s WHERE id %% 300 IN (%s))"""
                  .formatted(first, trial.job().question() == Question.DIFF ? "0, 1, 2" : "0, 2"));
    };
  }

  /** Only Overlap promises the last of the rows that share the highest value. */
  private Check.Verdict compareHighest(Tool tool, String order, String result, String rows)
      throws SQLException {
    return compare(
        "key, " + order + (tool.isOverlap() ? ", id::BIGINT" : ""),
        result,
        """
        (SELECT key, best.value AS %1$s, best.id
         FROM (SELECT key, max({'value': %1$s, 'id': id::BIGINT}) AS best FROM %2$s GROUP BY key))"""
            .formatted(order, rows));
  }

  private Check.Verdict compare(String columns, String found, String expected) throws SQLException {
    String digest = "SELECT count(*), sum(h) FROM (SELECT hash(%s) AS h FROM %s)";
    String ofTruth = digest.formatted(columns, expected);
    if (!truths.containsKey(ofTruth)) {
      truths.put(ofTruth, ask(ofTruth));
    }
    String answer = ask(digest.formatted(columns, found));
    boolean right = answer.equals(truths.get(ofTruth));
    return new Check.Verdict(right, right ? answer : answer + " instead of " + truths.get(ofTruth));
  }

  private static String ask(String query) throws SQLException {
    try (Connection connection = DuckDbPeer.connect();
        Statement sql = connection.createStatement();
        ResultSet sums = sql.executeQuery(query)) {
      sums.next();
      return String.format(
          Locale.ROOT,
          "%,d, checksum %016x",
          sums.getLong(1),
          sums.getLong(1) == 0 ? 0 : new BigInteger(sums.getString(2)).longValue());
    }
  }
}

package io.overlap.bench;

import io.overlap.model.internal.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** Answers a job with DuckDB. Its arguments are a {@link Trial} and the query. */
final class DuckDbPeer {
  private static final String PLAIN_LINES = "header false, delimiter '\t', quote '', escape ''";

  private DuckDbPeer() {}

  public static void main(String[] arguments) throws IOException, SQLException {
    Trial trial = Trial.parse(arguments);
    try (Connection connection = connect();
        Statement sql = connection.createStatement()) {
      sql.execute("SET memory_limit = '" + Sizes.parse(trial.memory()) + " bytes'");
      sql.execute("SET threads = " + Trial.CORES);
      sql.execute("SET temp_directory = " + literal(trial.scratch()));
      sql.execute("SET preserve_insertion_order = false");
      for (String side : trial.sides()) {
        sql.execute("CREATE VIEW " + side + " AS FROM " + scan(trial, side));
      }
      Files.createDirectory(trial.result());
      sql.execute("COPY (" + arguments[arguments.length - 1] + ") TO " + target(trial));
    }
  }

  /** A database in memory that fetches no extension. */
  static Connection connect() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    return DriverManager.getConnection("jdbc:duckdb:", settings);
  }

  static String literal(Path path) {
    return "'" + path.toString().replace("'", "''") + "'";
  }

  private static String scan(Trial trial, String side) {
    return trial.job().hasIntegers()
        ? scanLines(trial.input(side), "UINTEGER")
        : scan(trial.input(side), trial.job().format(side));
  }

  /** Columns are declared, so nothing is sniffed. CSV cells stay text, as they do in Overlap. */
  static String scan(Path folder, InputFormat format) {
    return switch (format) {
      case TEXT, GZIP, DAY, HISTORY -> scanLines(folder, "VARCHAR");
      case PARQUET, PARQUET_ROWS, CHANGED_ROWS, LONG_ROWS, CHANGED_LONG_ROWS ->
          "read_parquet(" + files(folder) + ")";
      case CSV ->
          """
          read_csv(%s, auto_detect = false, header = true, delim = ',', quote = '"', escape = '"',
            columns = {'key': 'VARCHAR', 'id': 'VARCHAR', 'time': 'VARCHAR',
              'category': 'VARCHAR', 'price': 'VARCHAR'})
          """
              .formatted(files(folder));
      case JSONL ->
          """
          read_json(%s, format = 'newline_delimited',
            columns = {'key': 'VARCHAR', 'id': 'BIGINT', 'time': 'VARCHAR',
              'category': 'VARCHAR', 'price': 'DOUBLE'})
          """
              .formatted(files(folder));
    };
  }

  private static String scanLines(Path folder, String type) {
    return """
    read_csv(%s, columns = {'key': '%s'}, auto_detect = false,
      header = false, delim = '\t', quote = '', escape = '')
    """
        .formatted(files(folder), type);
  }

  static String files(Path folder) {
    return literal(folder.resolve("part-*")) + ", hive_partitioning = false";
  }

  private static String target(Trial trial) {
    Path result = trial.result();
    return switch (trial.job().resultFormat()) {
      case PARQUET_ROWS -> literal(result.resolve("part-0.parquet")) + " (format parquet)";
      case CSV -> literal(result.resolve("part-0.csv")) + " (format csv, header true)";
      case JSONL -> literal(result.resolve("part-0.jsonl")) + " (format json)";
      default -> literal(result.resolve("part-0.txt")) + " (format csv, " + PLAIN_LINES + ")";
    };
  }
}

package io.overlap.bench;

import io.overlap.generator.Format;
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
    String files = literal(trial.input(side).resolve("part-*"));
    if (trial.job().format() != Format.TEXT) {
      return "read_parquet(" + files + ", hive_partitioning = false)";
    }
    return """
    read_csv(%s, columns = {'key': '%s'}, auto_detect = false, hive_partitioning = false,
      header = false, delim = '\t', quote = '', escape = '')
    """
        .formatted(files, trial.job().hasIntegers() ? "UINTEGER" : "VARCHAR");
  }

  private static String target(Trial trial) {
    return trial.job().question() == Question.SUBTRACT_ROWS
        ? literal(trial.result().resolve("part-0.parquet")) + " (format parquet)"
        : literal(trial.result().resolve("part-0.txt")) + " (format csv, " + PLAIN_LINES + ")";
  }
}

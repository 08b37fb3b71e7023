package io.overlap.output.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.OverlapException;
import io.overlap.spark.Run;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.spark.sql.execution.datasources.jdbc.JdbcUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * The tables in which runs stage rows for one table of a database. They are beside it, and named
 * {@code overlap_TABLE_RUN}, by a hash of its name and a random number.
 */
final class StagingTables {
  /** The column that says which task attempt inserted a row. */
  static final String ATTEMPT = "overlap_attempt";

  // A task on a lost executor can hold its lock until the database notices the loss.
  private static final int DROP_TIMEOUT_SECONDS = 20;

  private final Run run;
  private final Database database;
  private final DatabaseName target;
  private final String prefix;
  private final String own;

  StagingTables(Run run, Database database, DatabaseName target) {
    this.run = run;
    this.database = database;
    this.target = target;
    // Some databases take no more than 30 characters.
    prefix =
        "overlap_%08x_"
            .formatted(UUID.nameUUIDFromBytes(target.table().getBytes(UTF_8)).hashCode());
    own = prefix + "%08x".formatted(UUID.randomUUID().hashCode());
  }

  /** This run's table for the tasks' rows, in SQL. */
  String rows() {
    return inSql(own);
  }

  /** This run's table that is to be renamed, in SQL. */
  String draft() {
    return inSql(own + "_new");
  }

  /** Creates {@link #rows} with the types that Spark gives these columns. */
  void create(Connection connection, StructType columns) throws SQLException {
    Map<String, String> options = database.optionsFor(rows());
    options.remove("tableComment");
    database.create(
        connection, rows(), columns.asNullable().add(ATTEMPT, DataTypes.LongType), options);
    keepPrivate(connection);
  }

  /** Creates {@link #rows} with the target's own types, where the database can copy them. */
  void createLikeTarget(Connection connection, StructType columns) throws SQLException {
    try {
      database.execute(
          connection,
          "CREATE TABLE %s AS SELECT %s FROM %s WHERE 1 = 0"
              .formatted(rows(), database.listed(columns), database.table()));
    } catch (SQLException notInThisDialect) {
      create(connection, columns);
      return;
    }
    String type =
        JdbcUtils.getJdbcType(DataTypes.LongType, database.dialect()).databaseTypeDefinition();
    database.execute(connection, database.dialect().getAddColumnQuery(rows(), ATTEMPT, type));
    keepPrivate(connection);
  }

  /** Whether {@link #rows} is known to be missing. */
  boolean isGone() {
    try {
      return database.connected(connection -> target.tablesFrom(connection, own).isEmpty());
    } catch (OverlapException unknown) {
      return false;
    }
  }

  void dropOwn() {
    drop(own);
  }

  /**
   * Drops the target's staging tables of all runs, killed or live. A live run whose table is
   * dropped fails.
   */
  void dropAll() {
    drop(prefix);
  }

  /** A database may grant each new table to users who cannot read the target. */
  private void keepPrivate(Connection connection) throws SQLException {
    Set<String> others = new HashSet<>();
    String user = connection.getMetaData().getUserName();
    try (ResultSet grants =
        connection.getMetaData().getTablePrivileges(target.catalog(), target.schema(), own)) {
      while (grants.next()) {
        String grantee = grants.getString("GRANTEE");
        if (!grantee.equals(grants.getString("GRANTOR")) && !grantee.equalsIgnoreCase(user)) {
          others.add(grantee.equalsIgnoreCase("PUBLIC") ? "PUBLIC" : database.quoted(grantee));
        }
      }
    }
    for (String grantee : others) {
      database.execute(connection, "REVOKE ALL ON %s FROM %s".formatted(rows(), grantee));
    }
  }

  private void drop(String start) {
    try {
      database.connected(
          connection -> {
            for (String table : target.tablesFrom(connection, start)) {
              if (table.matches(prefix + "\\p{XDigit}{8}(_new)?")) {
                drop(connection, table);
              }
            }
            return connection;
          });
    } catch (OverlapException unreachable) {
      run.warn(
          "The staging table %s may be left. The next run that writes the table drops it."
              .formatted(rows()));
    }
  }

  private void drop(Connection connection, String table) {
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(DROP_TIMEOUT_SECONDS);
      statement.execute("DROP TABLE " + inSql(table));
    } catch (SQLException failure) {
      run.warn(
          "The staging table %s is left: %s".formatted(inSql(table), database.reason(failure)));
    }
  }

  private String inSql(String table) {
    return target.qualifier() + database.quoted(table);
  }
}

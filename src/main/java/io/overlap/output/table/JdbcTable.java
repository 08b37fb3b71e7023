package io.overlap.output.table;

import static java.util.stream.Collectors.joining;

import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.output.format.Partitioning;
import io.overlap.output.format.ResultRows;
import io.overlap.spark.Run;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.rows.Seqs;
import io.overlap.spark.shuffle.Partitions;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCOptions;
import org.apache.spark.sql.execution.datasources.jdbc.JdbcUtils;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;

/**
 * Writes a table of a database. Tasks insert into a staging table, and mark each row with their
 * attempt. Spark returns the result of exactly one attempt at each partition, and one transaction
 * moves the rows of those attempts to the table. What other attempts committed is never read.
 */
final class JdbcTable implements TableWriter {
  private static final int DEFAULT_CONNECTIONS = 8;
  // After Spark's hook (40) has stopped the tasks.
  private static final int SHUTDOWN_PRIORITY = 20;

  private final Run run;
  private final Database database;
  private final String nameInSpark;
  private final boolean exists;
  private final DatabaseName target;
  private final StagingTables staging;
  private final Runnable dropAtShutdown;
  private StructType columns = new StructType();
  private List<Long> attempts = List.of();
  private long count;
  private boolean isStaging;

  /** Refuses a table that this user cannot stage rows for, or replace in one transaction. */
  JdbcTable(Run run, Database database, String nameInSpark, Optional<StructType> existing) {
    this.run = run;
    this.database = database;
    this.nameInSpark = nameInSpark;
    exists = existing.isPresent();
    target = database.connected(connection -> DatabaseName.of(database, connection));
    staging = new StagingTables(run, database, target);
    dropAtShutdown = staging::dropOwn;
    database.connected(connection -> checkWritable(connection, existing));
  }

  @Override
  public long stage(ResultRows rows, List<String> partitionColumns) {
    columns = rows.schema();
    // All cores compute the rows, and then a few tasks insert them.
    JavaRDD<InternalRow> kept = rows.persisted(run).rows();
    kept.count();
    Option<Object> given = database.options().numPartitions();
    int connections = given.isDefined() ? (int) given.get() : DEFAULT_CONNECTIONS;
    ShutdownHookManager.get().addShutdownHook(dropAtShutdown, SHUTDOWN_PRIORITY);
    List<String> compared = database.connected(this::createStaging);
    isStaging = true;
    var readBack = new ReadBack(run, columns, compared);
    ResultRows written = readBack.written(Partitions.coalesceInOrder(kept, connections));
    var insert = new Insert(database, staging.rows(), columns);
    attempts =
        run.step(
            "Inserting into a staging table",
            () ->
                written
                    .toFrame(run.session())
                    .mapPartitions(insert, Encoders.LONG())
                    .collectAsList());
    count =
        readBack.check(
            readStaging(compared),
            database.name(),
            "The database rounds, cuts or recodes a value. Give its column a type that holds it.");
    return count;
  }

  @Override
  public void publish() {
    database.connected(
        connection -> {
          connection.setAutoCommit(false);
          try {
            if (exists) {
              replace(connection);
            } else {
              create(connection);
            }
            connection.commit();
          } catch (Exception failure) {
            // Some drivers commit when a connection is closed.
            rollBack(connection, failure);
            throw failure;
          }
          return count;
        });
    isStaging = false;
    staging.dropAll();
    if (exists) {
      run.session().catalog().refreshTable(nameInSpark);
    }
  }

  @Override
  public void checkNotAborted() {
    if (isStaging && staging.isGone()) {
      throw new OverlapException(
          "%s was written by another run, or this run's staging table %s was dropped. This run has written nothing there. Let one run at a time write to it."
              .formatted(database.name(), staging.rows()));
    }
  }

  @Override
  public void close() {
    staging.dropOwn();
    if (!ShutdownHookManager.get().isShutdownInProgress()) {
      ShutdownHookManager.get().removeShutdownHook(dropAtShutdown);
    }
  }

  private boolean checkWritable(Connection connection, Optional<StructType> existing)
      throws SQLException {
    if (!connection.getMetaData().supportsTransactions()) {
      throw new UsageException(
          database.name()
              + " is in a database without transactions. Write a folder with -o, and load that.");
    }
    if (existing.isPresent()) {
      target.checkDeletable(database.name(), connection);
      connection.setAutoCommit(false);
      try {
        database.execute(connection, "DELETE FROM %s WHERE 1 = 0".formatted(database.table()));
        database.execute(
            connection,
            "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %1$s WHERE 1 = 0"
                .formatted(database.table(), database.listed(existing.get())));
      } finally {
        connection.rollback();
      }
      connection.setAutoCommit(true);
    }
    try {
      staging.create(connection, new StructType());
    } catch (SQLException refused) {
      throw new UsageException(
          "%s is written through a staging table beside it, which cannot be created: %s Let this user create tables there, or write a folder with -o and load that."
              .formatted(database.name(), database.reason(refused)));
    } finally {
      staging.dropOwn();
    }
    return true;
  }

  /** Returns the columns whose values should read back unchanged: JSON and the like are parsed. */
  private List<String> createStaging(Connection connection) throws SQLException {
    if (exists) {
      staging.createLikeTarget(connection, columns);
    } else {
      staging.create(connection, columns);
    }
    List<String> compared = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet none =
            statement.executeQuery(database.dialect().getSchemaQuery(staging.rows()))) {
      for (int i = 0; i < columns.length(); i++) {
        if (none.getMetaData().getColumnType(i + 1) != Types.OTHER) {
          compared.add(columns.fields()[i].name());
        }
      }
    }
    return compared;
  }

  private JavaRDD<InternalRow> readStaging(List<String> compared) {
    Map<String, String> options = database.optionsFor(staging.rows());
    // Without a fetch size, some drivers hold all rows in memory.
    options.putIfAbsent("fetchsize", "10000");
    options.put("customSchema", columns.asNullable().toDDL());
    String[] each =
        attempts.stream().map(attempt -> isOfAttempts(List.of(attempt))).toArray(String[]::new);
    return InternalRows.of(
        run.session()
            .read()
            .options(options)
            .jdbc(database.options().url(), staging.rows(), each, new Properties())
            .select(compared.stream().map(Partitioning::column).toArray(Column[]::new)));
  }

  /**
   * Deletes the table's rows and inserts the staged ones. It locks the table first, since two runs
   * that both deleted before either committed would leave the rows of both.
   */
  private void replace(Connection connection) throws SQLException {
    try {
      database.execute(connection, "LOCK TABLE %s IN EXCLUSIVE MODE".formatted(database.table()));
    } catch (SQLException notInThisDialect) {
      connection.rollback();
      if (connection
          .getMetaData()
          .supportsTransactionIsolationLevel(Connection.TRANSACTION_SERIALIZABLE)) {
        connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      }
    }
    database.execute(connection, "DELETE FROM " + database.table());
    fill(connection, database.table());
  }

  /**
   * Creates and fills the table. If the database cannot do both in one transaction, it fills a
   * table of another name and then renames it.
   */
  private void create(Connection connection) throws SQLException {
    boolean isInTransaction =
        connection.getMetaData().supportsDataDefinitionAndDataManipulationTransactions();
    String table = isInTransaction ? database.table() : staging.draft();
    database.create(connection, table, columns.asNullable(), database.optionsFor(table));
    fill(connection, table);
    if (!isInTransaction) {
      connection.commit();
      String name = target.schema() == null ? database.table() : database.quoted(target.table());
      database.execute(connection, "ALTER TABLE %s RENAME TO %s".formatted(table, name));
    }
  }

  private void fill(Connection connection, String table) throws SQLException {
    database.execute(
        connection,
        "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s WHERE %4$s"
            .formatted(table, database.listed(columns), staging.rows(), isOfAttempts(attempts)));
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT COUNT(*) FROM " + table)) {
      long found = rows.next() ? rows.getLong(1) : 0;
      if (found != count) {
        throw new OverlapException(
            "%s would have %d rows for the result's %d, so nothing was written. A trigger or another writer changes its rows."
                .formatted(database.name(), found, count));
      }
    }
  }

  // No attempt has the number -1, and SQL has no empty list.
  private String isOfAttempts(List<Long> some) {
    return Stream.concat(Stream.of(-1L), some.stream())
        .map(String::valueOf)
        .collect(joining(", ", database.quoted(StagingTables.ATTEMPT) + " IN (", ")"));
  }

  private static void rollBack(Connection connection, Exception failure) {
    try {
      connection.rollback();
    } catch (SQLException closed) {
      failure.addSuppressed(closed);
    }
  }

  /** Inserts a partition with Spark's own writer, and returns the number of the attempt. */
  private record Insert(Database database, String table, StructType columns)
      implements Function1<Iterator<Row>, Iterator<Long>>, Serializable {
    @Override
    public Iterator<Long> apply(Iterator<Row> rows) {
      long attempt = TaskContext.get().taskAttemptId();
      try {
        save(
            rows,
            "INSERT INTO %s (%s, %s) VALUES (%s%s)"
                .formatted(
                    table,
                    database.listed(columns),
                    database.quoted(StagingTables.ATTEMPT),
                    "?, ".repeat(columns.length()),
                    attempt));
      } catch (SQLException failure) {
        throw database.explain(failure);
      }
      return Seqs.toScala(List.of(attempt)).iterator();
    }

    private void save(Iterator<Row> rows, String sql) throws SQLException {
      JDBCOptions options = database.options();
      JdbcUtils.savePartition(
          table,
          rows,
          columns,
          sql,
          options.batchSize(),
          database.dialect(),
          options.isolationLevel(),
          options);
    }
  }
}

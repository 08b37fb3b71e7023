package io.overlap.output.table;

import static java.util.stream.Collectors.joining;

import io.overlap.model.UsageException;
import io.overlap.output.format.ResultRows;
import io.overlap.spark.Run;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.command.CreateDataSourceTableCommand;
import org.apache.spark.sql.execution.command.CreateTableCommand;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Publishes the files of a new table, and only then tells the catalog of it. */
final class NewFileTable extends FileTable {
  private final TableIdentifier identifier;
  private final String provider;
  private @Nullable CatalogTable table;

  private NewFileTable(
      Run run, String name, Path folder, TableIdentifier identifier, String provider)
      throws IOException {
    super(run, name, folder, "");
    this.identifier = identifier;
    this.provider = provider;
  }

  /** Refuses a table whose folder is in use. */
  static FileTable claim(Run run, String name, TableIdentifier identifier, String provider)
      throws IOException {
    Path folder =
        folderAt(run, run.session().sessionState().catalog().defaultTablePath(identifier));
    recover(run, folder.toUri());
    checkUnused(run, name, folder);
    return new NewFileTable(run, name, folder, identifier, provider);
  }

  @Override
  public long stage(ResultRows rows, List<String> partitionColumns) throws IOException {
    table = CatalogEntries.at(define(rows.schema(), partitionColumns), folder);
    ResultRows fitted = new TableColumns(name, table.schema()).fit(run.session(), rows);
    long count =
        new TableFiles(run, table, Optional.empty(), publication.staged()).write(name, fitted);
    publication.fileSystem().create(new Path(publication.staged(), NOT_IN_CATALOG)).close();
    return count;
  }

  @Override
  public void publish() throws IOException {
    publication.require(
        () -> {
          if (catalog.tableExists(identifier)) {
            throw new UsageException(name + " was created while the job ran, and is left alone.");
          }
          checkUnused(run, name, folder);
        });
    publication.publish();
    CatalogTable created = Objects.requireNonNull(table);
    catalog.createTable(created, false, false);
    try {
      // Until this has listed the partitions of one of its own formats, Spark reads all folders.
      if (created.partitionColumnNames().nonEmpty()
          && (DDLUtils.isHiveTable(created)
              || run.session().sessionState().conf().manageFilesourcePartitions())) {
        run.session().catalog().recoverPartitions(identifier.quotedString());
      }
    } catch (Exception failure) {
      catalog.dropTable(identifier, true, false);
      throw failure;
    }
    publication.fileSystem().delete(new Path(folder, NOT_IN_CATALOG), false);
    updateStatistics(created);
  }

  /** Has Spark check and complete the table's definition, without creating it. */
  private CatalogTable define(StructType columns, List<String> partitionColumns) {
    String sql =
        "CREATE TABLE %s (%s) USING %s"
            .formatted(
                identifier.quotedString(),
                columns.asNullable().toDDL(),
                QuotingUtils.quoteIdentifier(provider));
    if (!partitionColumns.isEmpty()) {
      sql +=
          partitionColumns.stream()
              .map(QuotingUtils::quoteIdentifier)
              .collect(joining(", ", " PARTITIONED BY (", ")"));
    }
    try {
      var state = run.session().sessionState();
      LogicalPlan plan =
          state
              .executePlan(state.sqlParser().parsePlan(sql), CommandExecutionMode.SKIP())
              .analyzed();
      if (plan instanceof CreateDataSourceTableCommand create) {
        return create.table();
      } else if (plan instanceof CreateTableCommand create) {
        return create.table();
      }
      throw LoggedTable.unknown(name, "the catalog in spark.sql.catalog.spark_catalog");
    } catch (AnalysisException refused) {
      throw NamedTable.refusal(name, refused);
    }
  }

  /**
   * Refuses a folder that holds files, which may be another table's. It accepts one that an earlier
   * run left when it failed to add this table to the catalog.
   */
  private static void checkUnused(Run run, String name, Path folder) throws IOException {
    FileSystem fileSystem = run.storage().fileSystem(folder);
    if (fileSystem.exists(folder)
        && fileSystem.listStatus(folder).length > 0
        && !fileSystem.exists(new Path(folder, NOT_IN_CATALOG))) {
      throw new UsageException(
          "%s would be at %s, which holds files already. Remove them, or choose another name."
              .formatted(name, Storage.display(folder)));
    }
  }
}

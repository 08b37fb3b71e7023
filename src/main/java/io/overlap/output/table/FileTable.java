package io.overlap.output.table;

import io.overlap.model.UsageException;
import io.overlap.output.publish.Publication;
import io.overlap.spark.Run;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.net.URI;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.execution.command.DDLUtils;
import scala.Option;

/** A table of the session's catalog that is only files. Its folder is published as any other is. */
abstract class FileTable implements TableWriter {
  /** In the folder of a new table until the catalog has the table. */
  static final String NOT_IN_CATALOG = "_not_in_catalog";

  // As Hive, Trino, Impala and Databricks name their files, in that order.
  private static final String OF_OTHER_ENGINES =
      "\\d{5,}_\\d+([-._].*)?|\\d{8}_\\d{6}_\\d{5}_.*|\\p{XDigit}+-\\p{XDigit}+_\\d+_data\\..*|_(started|committed)_.*";

  final Run run;
  final String name;
  final SessionCatalog catalog;
  final Path folder;
  final Publication publication;

  /** Refuses a folder that cannot be replaced, or that holds files of another {@code format}. */
  FileTable(Run run, String name, Path folder, String format) throws IOException {
    this.run = run;
    this.name = name;
    this.folder = folder;
    catalog = run.session().sessionState().catalog();
    if (folder.isRoot() || folder.toUri().getPath().matches(".*[*?\\[{].*")) {
      throw new UsageException(
          "%s is at %s, which is not a folder that can be replaced. Write to another table."
              .formatted(name, Storage.display(folder)));
    }
    publication = Publication.ofTable(run, folder, isData(format));
  }

  static boolean isFiles(SparkSession spark, String provider) {
    return provider.equalsIgnoreCase(DDLUtils.HIVE_PROVIDER())
        || InternalRows.readsFiles(spark, provider);
  }

  /** Puts back the files of a table, if a run was killed while replacing them. */
  static void recover(Run run, URI location) throws IOException {
    Path folder = folderAt(run, location);
    if (!folder.isRoot()) {
      Publication.recoverTable(run, folder, isData(""));
    }
  }

  static Path folderAt(Run run, URI location) {
    return run.storage().resolve(new Path(location).toString());
  }

  @Override
  public void checkReplaceable() throws IOException {
    publication.checkReplaceable();
  }

  @Override
  public void checkNotAborted() {
    publication.checkNotAborted();
  }

  @Override
  public void close() {
    publication.close();
  }

  /**
   * Updates the table's statistics as Spark does after an INSERT: it measures the size if the
   * session is set to, and otherwise drops them.
   */
  void updateStatistics(CatalogTable table) {
    if (run.session().sessionState().conf().autoSizeUpdateEnabled()) {
      run.session()
          .sql(
              "ANALYZE TABLE %s COMPUTE STATISTICS NOSCAN"
                  .formatted(table.identifier().quotedString()));
    } else if (table.stats().isDefined()) {
      catalog.alterTableStats(table.identifier(), Option.empty());
    }
  }

  private static Predicate<String> isData(String format) {
    String ofFormat = ".+\\." + Pattern.quote(format) + "(\\.\\w+)?";
    return Pattern.compile(
            "\\.?(%s|%s|%s)(\\.crc)?".formatted(OF_OTHER_ENGINES, NOT_IN_CATALOG, ofFormat),
            Pattern.CASE_INSENSITIVE)
        .asMatchPredicate();
  }
}

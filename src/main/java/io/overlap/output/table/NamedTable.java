package io.overlap.output.table;

import static org.apache.spark.sql.functions.lit;

import io.overlap.model.UsageException;
import io.overlap.output.format.Partitioning;
import io.overlap.spark.LazySession;
import io.overlap.spark.rows.Seqs;
import io.overlap.spark.rows.TablePlaces;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** A table in one of the session's catalogs. */
public final class NamedTable implements OutputTable {
  private static final String SESSION_CATALOG = "spark_catalog";

  private final SparkSession spark;
  private final String name;
  private final TableCatalog catalog;
  private final Identifier identifier;
  private final String fullName;
  private final Optional<String> source;
  private final Optional<Dataset<Row>> existing;

  /**
   * Looks the table up, and refuses a name that cannot be a table's.
   *
   * @param source the data source of a new table, if not the catalog's default
   */
  public NamedTable(SparkSession spark, String name, Optional<String> source) {
    this.spark = spark;
    this.name = name;
    this.source = source;
    if (!(resolve(spark, name) instanceof ResolvedIdentifier resolved
        && resolved.catalog() instanceof TableCatalog tables)) {
      throw new UsageException("The catalog of %s holds no tables.".formatted(name));
    }
    catalog = tables;
    identifier = resolved.identifier();
    fullName = TablePlaces.fullName(catalog.name(), identifier);
    if (isInSessionCatalog()) {
      checkSessionCatalog();
    }
    existing =
        spark.catalog().tableExists(fullName)
            ? Optional.of(spark.table(fullName))
            : Optional.empty();
    if (existing.filter(TablePlaces::isView).isPresent()) {
      throw new UsageException("%s is a view. Name a table.".formatted(name));
    }
  }

  @Override
  public String name() {
    return "The table " + name;
  }

  @Override
  public Optional<StructType> columns() {
    return existing.map(Dataset::schema);
  }

  @Override
  public TablePlaces places() {
    return existing
        .map(TablePlaces::of)
        .orElseGet(() -> new TablePlaces(List.of(fullName), defaultFolder().stream().toList()));
  }

  @Override
  public void checkReplaceable() {
    Optional<CatalogTable> partitioned =
        plainFiles().filter(table -> table.partitionColumnNames().nonEmpty());
    if (partitioned.filter(this::overwritesByPartition).isPresent()) {
      throw new UsageException(
          ("Spark would replace only some partitions of %s, as it does for Hive's own formats and"
                  + " with partitionOverwriteMode=dynamic. Drop the table first, or use static mode"
                  + " and a format such as parquet.")
              .formatted(name));
    }
  }

  @Override
  public void create(Dataset<Row> rows, List<String> partitionColumns) {
    // Only saveAsTable has the same default format on every Spark, and only writeTo can leave the
    // format to another catalog.
    if (isInSessionCatalog()) {
      var writer = rows.write().partitionBy(partitionColumns.toArray(String[]::new));
      source.ifPresent(writer::format);
      writer.saveAsTable(fullName);
      return;
    }
    CreateTableWriter<Row> writer = rows.writeTo(fullName);
    source.ifPresent(writer::using);
    List<Column> by = partitionColumns.stream().map(Partitioning::column).toList();
    if (!by.isEmpty()) {
      writer.partitionedBy(by.get(0), Seqs.toScala(by.subList(1, by.size())));
    }
    try {
      writer.create();
    } catch (AnalysisException refused) {
      throw refusal(refused);
    }
  }

  @Override
  public void replaceRows(Dataset<Row> rows) {
    if (plainFiles().isPresent()) {
      rows.write().mode(SaveMode.Overwrite).insertInto(fullName);
      return;
    }
    try {
      rows.writeTo(fullName).option(OVERWRITE_MODE, "static").overwrite(lit(true));
    } catch (AnalysisException refused) {
      throw refusal(refused);
    }
  }

  private static LogicalPlan resolve(SparkSession spark, String name) {
    try {
      var parts = spark.sessionState().sqlParser().parseMultipartIdentifier(name);
      return spark.sessionState().analyzer().execute(new UnresolvedIdentifier(parts, false));
    } catch (ParseException notAName) {
      throw new UsageException(
          "%s is not a table's name. Give [CATALOG.][DATABASE.]TABLE, with unusual parts in backticks."
              .formatted(name),
          notAName);
    }
  }

  private boolean isInSessionCatalog() {
    return catalog.name().equalsIgnoreCase(SESSION_CATALOG);
  }

  private void checkSessionCatalog() {
    if (spark.sparkContext().conf().contains(LazySession.TEMPORARY_CATALOG)) {
      throw new UsageException(
          ("No Hive metastore is set up, so the table %s would be lost when this command ends. Name"
                  + " a table in a catalog that spark.sql.catalog.NAME sets up, or write a folder with -o.")
              .formatted(name));
    }
    String[] namespace = identifier.namespace();
    if (namespace.length != 1 || !spark.sessionState().catalog().databaseExists(namespace[0])) {
      throw new UsageException(
          "There is no database or catalog %s for the table %s. Create it, or correct the name."
              .formatted(String.join(".", namespace), name));
    }
  }

  /** Where the catalog is likely to put a new table. */
  private Optional<Path> defaultFolder() {
    if (isInSessionCatalog()) {
      var table = new TableIdentifier(identifier.name(), Option.apply(identifier.namespace()[0]));
      return Optional.of(new Path(spark.sessionState().catalog().defaultTablePath(table)));
    }
    try {
      return catalog instanceof SupportsNamespaces namespaces
          ? Optional.ofNullable(
                  namespaces
                      .loadNamespaceMetadata(identifier.namespace())
                      .get(SupportsNamespaces.PROP_LOCATION))
              .map(parent -> new Path(parent + "/" + identifier.name()))
          : Optional.empty();
    } catch (AnalysisException noNamespaceYet) {
      return Optional.empty();
    }
  }

  /** The definition of an existing table that is only files, as Parquet's and Hive's are. */
  private Optional<CatalogTable> plainFiles() {
    try {
      return catalog.loadTable(identifier) instanceof V1Table files
          ? Optional.of(files.v1Table())
          : Optional.empty();
    } catch (AnalysisException gone) {
      throw refusal(gone);
    }
  }

  private boolean overwritesByPartition(CatalogTable table) {
    Option<String> own =
        CaseInsensitiveMap$.MODULE$.apply(table.storage().properties()).get(OVERWRITE_MODE);
    String mode =
        own.isDefined() ? own.get() : spark.conf().get("spark.sql.sources." + OVERWRITE_MODE);
    return DDLUtils.isHiveTable(table) || mode.equalsIgnoreCase("dynamic");
  }

  private UsageException refusal(AnalysisException cause) {
    return new UsageException(
        "Cannot write the table %s: %s".formatted(name, cause.getSimpleMessage()), cause);
  }
}

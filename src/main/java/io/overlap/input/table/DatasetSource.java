package io.overlap.input.table;

import io.overlap.input.files.Globs;
import io.overlap.input.files.InputFiles;
import io.overlap.input.files.Listing;
import io.overlap.input.files.TableFormat;
import io.overlap.input.records.Columns;
import io.overlap.input.records.Origin;
import io.overlap.input.records.Query;
import io.overlap.input.records.RecordScan;
import io.overlap.input.records.RecordSource;
import io.overlap.input.records.Rows;
import io.overlap.input.records.SparkErrors;
import io.overlap.model.Input;
import io.overlap.model.internal.Formats;
import io.overlap.spark.rows.FileScans;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.rows.JdbcDrivers;
import io.overlap.spark.rows.PathOrder;
import io.overlap.spark.rows.StrictReads;
import io.overlap.spark.rows.TablePlaces;
import io.overlap.spark.storage.LocalFiles;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What Spark reads by name: a catalog's table, a data source or a Dataset. */
public final class DatasetSource implements RecordSource {
  private final Dataset<Row> frame;
  private final Optional<InputFiles> files;
  private final DatasetScans scans;

  private DatasetSource(Origin origin, Dataset<Row> frame) throws IOException {
    this.frame = frame;
    files = scanned(origin, frame);
    scans = new DatasetScans(origin, null);
  }

  public static DatasetSource open(Origin origin) {
    Input input = origin.input();
    return SparkErrors.opening(
        input,
        "Cannot read %s as %s".formatted(input.location(), origin.format()),
        wayOut(origin),
        () -> {
          Dataset<Row> frame = load(origin);
          StrictReads.check(input.location(), frame);
          return new DatasetSource(origin, frame);
        });
  }

  @Override
  public Columns columns() {
    return Columns.named(frame.schema());
  }

  @Override
  public RecordScan keys(Query query) {
    return scans.of(frame, query.keys());
  }

  @Override
  public Rows rows(Query query) {
    return rows(query, name -> true);
  }

  @Override
  public Rows rows(Query query, Predicate<String> isWanted) {
    return Rows.typed(columns(), scans.of(frame.select("*"), query.rows(frame.schema(), isWanted)));
  }

  @Override
  public void readInPathOrder() {
    if (PathOrder.suits(frame)) {
      scans.readInPathOrder();
    }
  }

  /** Spark runs the earlier stages and the subqueries of a query as it makes its RDD. */
  @Override
  public OptionalInt splitsIfCuttingReads(int wanted) {
    return InternalRows.isOneStage(frame) ? OptionalInt.empty() : OptionalInt.of(wanted);
  }

  @Override
  public Optional<InputFiles> scannedFiles() {
    return files;
  }

  @Override
  public TablePlaces tables() {
    return TablePlaces.of(frame);
  }

  private static Dataset<Row> load(Origin origin) {
    Input input = origin.input();
    if (input.attachment().orElse(null) instanceof Dataset<?> dataset) {
      return dataset.toDF();
    }

    DataFrameReader reader = origin.run().session().read().options(options(origin));
    if (origin.format().equals(Formats.TABLE)) {
      return reader
          .options(JdbcDrivers.missingFromTable(origin.run().session(), input.location()))
          .options(input.options())
          .table(input.location());
    }
    reader.format(origin.format());
    if (!origin.format().equals(Formats.JDBC)) {
      return reader.load(input.location());
    }
    reader.options(JdbcDrivers.missingFrom(options(origin)));
    boolean namesRows = Stream.of("dbtable", "query").anyMatch(input.options()::containsKey);
    return (namesRows ? reader : reader.option("dbtable", input.location())).load();
  }

  private static String wayOut(Origin origin) {
    if (origin.format().equals(TableFormat.ICEBERG.source())) {
      return "If a catalog manages the table, give its name there, with --format table.";
    }
    String catalog =
        origin.run().session().conf().get("spark.sql.catalogImplementation", "in-memory");
    if (!origin.format().equals(Formats.TABLE) || catalog.equals("hive")) {
      return "Check its name, and the source's settings in --option.";
    }
    return DatasetSource.class.getResource("/org/apache/spark/sql/hive/HiveExternalCatalog.class")
            == null
        ? "Check its name. Hive's tables need a Spark with spark-hive, which this one lacks: run Overlap with the spark-submit of your cluster."
        : "Check its name. Hive's tables need spark.sql.catalogImplementation=hive, and this session has "
            + catalog
            + ".";
  }

  /** The options for Spark's reader: safe defaults, then the user's. */
  static Map<String, String> options(Origin origin) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    if (origin.dataFiles().stream().anyMatch(file -> Storage.isLocal(file.getPath()))) {
      options.put("fs.file.impl", LocalFiles.class.getName());
      options.put("fs.file.impl.disable.cache", "true");
    }
    if (origin.files().isPresent() || origin.format().equals(Formats.TABLE)) {
      // Where a cluster sets these, Spark would answer from part of the rows.
      options.put("ignoreCorruptFiles", "false");
      options.put("ignoreMissingFiles", "false");
      options.put("parquet.page.verify-checksum.enabled", "true");
    }
    if (origin.format().equals(Formats.JDBC)) {
      // Without a fetch size, some drivers hold the whole table in memory.
      options.put("fetchsize", "10000");
      // Spark would take a timestamp without a zone to be in the machine's.
      options.put("preferTimestampNTZ", "true");
    }
    options.putAll(origin.input().options());
    return options;
  }

  /** The files behind a table or a Dataset, so that no output replaces them. */
  private static Optional<InputFiles> scanned(Origin origin, Dataset<Row> frame)
      throws IOException {
    List<FileStatus> roots = new ArrayList<>();
    var listing = new Listing(origin.run().storage());
    for (Path root : FileScans.roots(frame)) {
      roots.addAll(Globs.roots(listing, root));
    }

    return roots.isEmpty()
        ? Optional.empty()
        : Optional.of(new InputFiles(roots, FileScans.files(frame)));
  }
}

package io.overlap.input.table;

import io.overlap.input.InputFiles;
import io.overlap.input.Origin;
import io.overlap.model.Formats;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.spark.FileScans;
import io.overlap.spark.LocalFiles;
import io.overlap.spark.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** What Spark reads for us: columnar files, a catalog's table, a data source or a Dataset. */
record FrameTable(Origin origin, Dataset<Row> frame, Optional<InputFiles> files) implements Table {
  private static final String JDBC = "jdbc";

  /** Empty if the input is nothing but empty files. */
  static Optional<FrameTable> open(Origin origin) {
    if (origin.files().isPresent()
        && origin.dataFiles().stream().allMatch(file -> file.getLen() == 0)) {
      return Optional.empty();
    }
    Input input = origin.input();
    return SparkErrors.opening(
        input,
        "Cannot read %s as %s".formatted(input.location(), origin.format()),
        () -> {
          Dataset<Row> frame = load(origin);
          return Optional.of(
              new FrameTable(origin, frame, origin.files().or(() -> scanned(origin, frame))));
        });
  }

  @Override
  public StructType columns() {
    return frame.schema();
  }

  @Override
  public Reading keys(Query query) {
    return query.keys(feed());
  }

  @Override
  public Reading rows(Query query) {
    return query.rows(feed());
  }

  private Feed feed() {
    return new FrameFeed(origin.input(), frame);
  }

  private static Dataset<Row> load(Origin origin) {
    Input input = origin.input();
    if (input.attachment().orElse(null) instanceof Dataset<?> dataset) {
      return dataset.toDF();
    }
    if (origin.files().isPresent()) {
      return loadFiles(origin);
    }
    DataFrameReader reader = reader(origin, Map.of());
    if (origin.format().equals(Formats.TABLE)) {
      return reader.table(input.location());
    }
    reader.format(origin.format());
    if (!origin.format().equals(JDBC)) {
      return reader.load(input.location());
    }
    boolean namesRows = Stream.of("dbtable", "query").anyMatch(input.options()::containsKey);
    return (namesRows ? reader : reader.option("dbtable", input.location())).load();
  }

  private static DataFrameReader reader(Origin origin, Map<String, String> defaults) {
    DataFrameReader reader = origin.run().session().read().options(defaults);
    if (origin.files().isPresent() || origin.format().equals(Formats.TABLE)) {
      // Where a cluster sets these, Spark would answer from part of the rows.
      reader.option("ignoreCorruptFiles", false).option("ignoreMissingFiles", false);
    }
    return reader.options(origin.input().options());
  }

  private static Dataset<Row> loadFiles(Origin origin) {
    PartitionColumns partitions = PartitionColumns.of(origin);
    DataFrameReader reader =
        reader(
                origin,
                Map.of(
                    "mergeSchema", Boolean.toString(origin.dataFiles().size() > 1),
                    "recursiveFileLookup", Boolean.toString(partitions.names().isEmpty()),
                    "fs.file.impl", LocalFiles.class.getName(),
                    "fs.file.impl.disable.cache", "true"))
            .format(origin.format());
    String[] roots =
        origin.files().orElseThrow().roots().stream()
            .map(root -> root.getPath().toString().replaceAll("[{}\\[\\]*?\\\\]", "\\\\$0"))
            .toArray(String[]::new);
    origin.dataFiles().forEach(FrameTable::checkVisible);
    Dataset<Row> frame = reader.load(roots);
    StructType exact = withExactPartitions(frame.schema(), partitions, origin.dataFiles());
    return exact.equals(frame.schema()) ? frame : reader.schema(exact).load(roots);
  }

  private static void checkVisible(FileStatus file) {
    String name = file.getPath().getName();
    if (name.startsWith(".") || (name.startsWith("_") && !name.contains("="))) {
      throw new UsageException(
          "Spark's readers pass over %s, because its name starts with %s. Rename it."
              .formatted(Storage.display(file.getPath()), name.charAt(0)));
    }
  }

  /**
   * Spark guesses the types of partition columns. A guess that alters a value gives way to text.
   */
  private static StructType withExactPartitions(
      StructType schema, PartitionColumns partitions, List<FileStatus> files) {
    StructField[] fields = schema.fields().clone();
    for (int i = 0; i < fields.length; i++) {
      String name = fields[i].name();
      Pattern exact = exactForm(fields[i].dataType());
      if (partitions.names().contains(name)
          && !files.stream()
              .flatMap(file -> partitions.value(file.getPath(), name).stream())
              .allMatch(exact.asMatchPredicate())) {
        fields[i] = DataTypes.createStructField(name, DataTypes.StringType, true);
      }
    }
    return new StructType(fields);
  }

  private static Pattern exactForm(DataType type) {
    return Pattern.compile(
        switch (type.typeName()) {
          case "integer", "long" -> "0|-?[1-9][0-9]*";
          case "date" -> "[0-9]{4}-[0-9]{2}-[0-9]{2}";
          default -> "";
        });
  }

  /** The files behind a table or a Dataset, so that no output replaces them. */
  private static Optional<InputFiles> scanned(Origin origin, Dataset<Row> frame) {
    List<FileStatus> roots = new ArrayList<>();
    try {
      for (Path root : FileScans.roots(frame)) {
        roots.addAll(InputFiles.roots(origin.run().storage().fileSystem(root), root));
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return roots.isEmpty()
        ? Optional.empty()
        : Optional.of(new InputFiles(roots, FileScans.files(frame)));
  }
}

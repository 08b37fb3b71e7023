package io.overlap.input.table;

import io.overlap.input.InputFiles;
import io.overlap.input.Origin;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.spark.FileScans;
import io.overlap.spark.ListedFiles;
import io.overlap.spark.LocalFiles;
import io.overlap.spark.Storage;
import io.overlap.spark.StrictReads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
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
        origin.files().isPresent()
            ? "Restore any damaged file, or name the right format with --format."
            : "Check its name, and the source's settings in --option.",
        () -> {
          Dataset<Row> frame = load(origin);
          if (origin.files().isEmpty()) {
            StrictReads.check(input.location(), frame);
          }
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
    DataFrameReader reader = origin.run().session().read().options(options(origin));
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

  private static Map<String, String> options(Origin origin) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (origin.files().isPresent()) {
      options.put("mergeSchema", Boolean.toString(origin.dataFiles().size() > 1));
    }
    if (origin.dataFiles().stream().anyMatch(file -> Storage.isLocal(file.getPath()))) {
      options.put("fs.file.impl", LocalFiles.class.getName());
      options.put("fs.file.impl.disable.cache", "true");
    }
    if (origin.files().isPresent() || origin.format().equals(Formats.TABLE)) {
      // Where a cluster sets these, Spark would answer from part of the rows.
      options.put("ignoreCorruptFiles", "false");
      options.put("ignoreMissingFiles", "false");
    }
    if (origin.format().equals(JDBC)) {
      // Without a fetch size, some drivers hold the whole table in memory.
      options.put("fetchsize", "10000");
    }
    options.putAll(origin.input().options());
    return options;
  }

  private static Dataset<Row> loadFiles(Origin origin) {
    SparkSession spark = origin.run().session();
    PartitionColumns partitions = PartitionColumns.of(origin);
    if (partitions.names().isEmpty() && !origin.input().options().containsKey("basePath")) {
      return ListedFiles.read(spark, origin.format(), options(origin), origin.dataFiles());
    }
    DataFrameReader reader = spark.read().format(origin.format());
    PartitionColumns.globBase(origin).ifPresent(base -> reader.option("basePath", base.toString()));
    reader.options(options(origin));
    String[] roots =
        origin.files().orElseThrow().roots().stream()
            .map(root -> root.getPath().toString().replaceAll("[{}\\[\\]*?\\\\]", "\\\\$0"))
            .toArray(String[]::new);
    Dataset<Row> frame = reader.load(roots);
    checkAllRead(origin, frame);
    StructType exact = withExactPartitions(frame.schema(), partitions, origin.dataFiles());
    return exact.equals(frame.schema()) ? frame : reader.schema(exact).load(roots);
  }

  private static void checkAllRead(Origin origin, Dataset<Row> frame) {
    Set<Path> read =
        FileScans.files(frame).stream().map(FileStatus::getPath).collect(Collectors.toSet());
    for (FileStatus file : origin.dataFiles()) {
      if (!read.isEmpty() && !read.contains(file.getPath())) {
        throw new UsageException(
            ("Spark passes over %s, which is empty or lies outside the partition folders of %s."
                    + " Move it, or choose the files with a quoted glob.")
                .formatted(Storage.display(file.getPath()), origin.input().location()));
      }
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

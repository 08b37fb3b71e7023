package io.overlap.input.table;

import io.overlap.input.BatchReader;
import io.overlap.input.Origin;
import io.overlap.input.Splits;
import io.overlap.model.Input;
import io.overlap.spark.KeyTypes;
import io.overlap.spark.Run;
import io.overlap.spark.Tasks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * JSON Lines. A named key is taken from each line as text, with no schema. Only SQL, typed rows and
 * a key that the first records lack need one, which costs a pass over the files.
 */
final class JsonTable implements Table {
  /** Starts the names of the fields that the reader adds. */
  static final String HIDDEN = "_overlap_";

  private static final String LINE = HIDDEN + "line";
  private static final String RECORD = HIDDEN + "record";

  private final Origin origin;
  private final StructType sampled;
  private final PartitionColumns partitions;
  private final boolean sampleSuffices;
  private @Nullable StructType inferred;

  private JsonTable(Origin origin, StructType sampled, List<String> wanted) {
    this.origin = origin;
    this.sampled = sampled;
    partitions = PartitionColumns.of(origin).without(Arrays.asList(sampled.fieldNames()));
    StructType known = withPartitions(sampled);
    String place = origin.input().location();
    sampleSuffices =
        !wanted.isEmpty()
            && wanted.stream().allMatch(name -> ColumnNames.path(known, name, place).isPresent());
  }

  /** Empty if every file is blank. */
  static Optional<JsonTable> open(Origin origin, List<String> wanted) {
    return JsonSample.of(origin).map(sampled -> new JsonTable(origin, sampled, wanted));
  }

  @Override
  public StructType columns() {
    return withPartitions(sampleSuffices ? sampled : inferred());
  }

  @Override
  public Reading keys(Query query) {
    return reading(query, List.of());
  }

  @Override
  public Reading rows(Query query) {
    return reading(query, Arrays.asList(withPartitions(inferred()).fieldNames()));
  }

  @Override
  public Optional<Reading> jsonLines(Query query) {
    return partitions.names().isEmpty()
        ? Optional.of(reading(query, List.of(LINE)))
        : Optional.empty();
  }

  private Reading reading(Query query, List<String> row) {
    List<List<String>> paths = new ArrayList<>();
    List<String> fields = new ArrayList<>(List.of(LINE));
    List<String> key = new ArrayList<>();
    for (List<String> path : query.keyPaths()) {
      if (partitions.names().contains(path.get(0))) {
        key.add(path.get(0));
      } else {
        checkNotNested(path);
        key.add(HIDDEN + paths.size());
        fields.add(HIDDEN + paths.size());
        paths.add(List.copyOf(path));
      }
    }
    fields.addAll(partitions.names());
    Feed feed = feed(fields, List.copyOf(paths));
    if (!query.hasSql() && List.of(LINE).containsAll(row)) {
      return new Reading(feed, row.size(), key.stream().map(fields::indexOf).toList());
    }
    StructType schema = inferred();
    return Reading.keyLast(
        feed.then(
            frame -> query.select(query.filter(parsed(frame, schema)), columns(row), columns(key))),
        row.size());
  }

  private void checkNotNested(List<String> path) {
    DataType type = columns();
    for (String name : path) {
      type = ((StructType) type).apply(name).dataType();
    }
    if (!type.equals(DataTypes.DoubleType)) {
      KeyTypes.column(String.join(".", path), type);
    }
  }

  private static List<Column> columns(List<String> names) {
    return names.stream().map(name -> ColumnNames.column(List.of(name))).toList();
  }

  private static Dataset<Row> parsed(Dataset<Row> lines, StructType schema) {
    Column record = functions.from_json(functions.col(LINE), schema, Map.of("mode", "FAILFAST"));
    List<Column> all = new ArrayList<>(List.of(functions.col(RECORD + ".*")));
    all.addAll(columns(Arrays.asList(lines.columns())));
    return lines.withColumn(RECORD, record).select(all.toArray(Column[]::new));
  }

  private Feed feed(List<String> fields, List<List<String>> paths) {
    LineRecords.ParserFactory parsers = parsers(fields.size(), paths, partitions);
    return new RecordFeed(
        origin.run(),
        ColumnNames.strings(fields),
        Splits.estimatedBytes(origin.dataFiles()),
        new RecordFeed.Splitter() {
          @Override
          public <B> JavaRDD<BatchReader<B>> readers(long splitBytes, Feed.Batcher<B> batcher) {
            return LineRecords.readers(origin, splitBytes, parsers, batcher);
          }
        });
  }

  private static LineRecords.ParserFactory parsers(
      int width, List<List<String>> paths, PartitionColumns partitions) {
    return piece -> {
      var row = new GenericInternalRow(width);
      partitions.fill(row, piece.path());
      return new JsonRows(paths, row);
    };
  }

  private StructType withPartitions(StructType stored) {
    StructType all = stored;
    for (String name : partitions.names()) {
      all = all.add(name, DataTypes.StringType);
    }
    return all;
  }

  /** The fields of all records, typed by Spark, with those of the first records in their order. */
  private StructType inferred() {
    if (inferred == null) {
      Input input = origin.input();
      StructType sorted =
          SparkErrors.opening(
              input,
              "Cannot tell the columns of " + input.location(),
              () -> origin.run().step("Finding the columns of JSON Lines", this::inferBySpark));
      inferred = ordered(sorted, sampled);
    }
    return inferred;
  }

  private StructType inferBySpark() {
    Run run = origin.run();
    long bytes = Splits.estimatedBytes(origin.dataFiles());
    long splitBytes = Math.max(8 << 20, bytes / (4L * run.capacity().cores()));
    JavaRDD<String> lines =
        LineRecords.readers(
                origin,
                splitBytes,
                parsers(1 + partitions.names().size(), List.of(), partitions),
                Batchers.firstFields())
            .flatMap(reader -> Tasks.iterate(Tasks.closeAtEnd(reader)::next));
    return run.session()
        .read()
        .option("prefersDecimal", true)
        .option("mode", "FAILFAST")
        .json(run.session().createDataset(lines.rdd(), Encoders.STRING()))
        .schema();
  }

  private static StructType ordered(StructType sorted, StructType pattern) {
    List<String> first = Arrays.asList(pattern.fieldNames());
    return new StructType(
        Arrays.stream(sorted.fields())
            .sorted(
                Comparator.comparingLong(
                    field -> Integer.toUnsignedLong(first.indexOf(field.name()))))
            .toArray(StructField[]::new));
  }
}

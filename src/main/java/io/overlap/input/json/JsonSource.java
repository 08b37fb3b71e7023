package io.overlap.input.json;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.overlap.input.files.Splits;
import io.overlap.input.records.ColumnNames;
import io.overlap.input.records.Columns;
import io.overlap.input.records.Origin;
import io.overlap.input.records.PartitionColumns;
import io.overlap.input.records.Projection;
import io.overlap.input.records.Query;
import io.overlap.input.records.RecordScan;
import io.overlap.input.records.RecordSource;
import io.overlap.input.records.Rows;
import io.overlap.input.text.LineFiles;
import io.overlap.input.text.LineRecords;
import io.overlap.model.Input;
import io.overlap.spark.rows.KeyTypes;
import io.overlap.spark.rows.SliceRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * JSON Lines. A named key is taken from each line as text, with no schema. Only SQL, typed rows and
 * a key that the first records lack need one, which costs a pass over the files.
 */
public final class JsonSource implements RecordSource {
  private static final String LINE = Query.LINE;
  private static final String MARKED = Query.HIDDEN + "marked";

  private final Origin origin;
  private final LineFiles files;
  private final StructType sampled;
  private final PartitionColumns partitions;
  private final boolean sampleSuffices;
  private @Nullable JsonShape shape;

  private JsonSource(Origin origin, StructType sampled, List<String> wanted) {
    this.origin = origin;
    this.sampled = sampled;
    files = new LineFiles(origin);
    partitions = PartitionColumns.of(origin).without(Arrays.asList(sampled.fieldNames()));
    var known = new ColumnNames(withPartitions(sampled), origin.input().location());
    sampleSuffices =
        !wanted.isEmpty() && wanted.stream().allMatch(name -> known.path(name).isPresent());
  }

  /** Empty if every file is blank. */
  public static Optional<JsonSource> open(Origin origin, List<String> wanted) {
    return JsonSurvey.ofFirstRecords(origin)
        .map(first -> new JsonSource(origin, first.keyFields(), wanted));
  }

  @Override
  public Columns columns() {
    return Columns.named(withPartitions(sampleSuffices ? sampled : shape().keyFields()));
  }

  /** The columns that folders give. */
  public List<String> partitionNames() {
    return partitions.names();
  }

  @Override
  public RecordScan keys(Query query) {
    return scan(query, List.of());
  }

  @Override
  public Rows rows(Query query) {
    return Rows.typed(columns(), scan(query, allNames()));
  }

  @Override
  public Rows rows(Query query, Predicate<String> isWanted) {
    StructType marked = shape().markedFields();
    List<String> row = allNames();
    // SQL sees a mixed value as plain text, and cannot tell names apart by their letter case.
    if (shape().hasMixedValues()
        || row.stream().map(ColumnNames::folded).distinct().count() < row.size()) {
      row = new ArrayList<>(List.of(markedUnderHiddenNames().fieldNames()));
      row.addAll(partitions.names());
    }
    return Rows.typed(columns(), scan(query, row)).as(Columns.named(withPartitions(marked)));
  }

  private StructType markedUnderHiddenNames() {
    StructField[] fields = shape().markedFields().fields();
    return new StructType(
        IntStream.range(0, fields.length)
            .mapToObj(i -> DataTypes.createStructField(MARKED + i, fields[i].dataType(), true))
            .toArray(StructField[]::new));
  }

  /**
   * Each line as it is written, with any partition columns that are not in {@code beside} added to
   * it as fields.
   */
  @Override
  public Optional<Rows> rowsAsWritten(Query query, List<String> beside) {
    List<String> names =
        beside.stream().allMatch(partitions::has) ? partitions.names() : allNames();
    List<String> row = new ArrayList<>(List.of(LINE));
    for (String name : beside) {
      int index = new ColumnNames(names, origin.input().location()).indexOf(name);
      if (index < 0) {
        return Optional.empty();
      }
      row.add(names.get(index));
    }
    RecordScan scan = scan(query, row);
    if (!beside.isEmpty()) {
      return Optional.of(Rows.typed(columns(), scan));
    }
    Rows lines = Rows.ofLines(Columns.unnamed(scan.rowSchema()), scan);
    return Optional.of(
        partitions.names().isEmpty()
            ? lines.alsoWithoutKeys(
                query, splits -> files.rows(splits, piece -> notBlank(LineRecords.asTheyAre())))
            : lines);
  }

  private static LineRecords.Parser notBlank(LineRecords.Parser lines) {
    return (bytes, offset, length) ->
        JsonSkimmer.afterBlanks(bytes, offset, offset + length) == offset + length
            ? null
            : lines.parse(bytes, offset, length);
  }

  /** The reader's rows are the line, the key's fields as text, any typed fields, and partitions. */
  private RecordScan scan(Query query, List<String> row) {
    List<List<String>> paths = new ArrayList<>();
    List<String> texts = new ArrayList<>(List.of(LINE));
    List<String> key = new ArrayList<>();
    StructType columns = columns().schema();
    for (List<String> path : query.keyPaths()) {
      if (path.get(0).equals(LINE) || partitions.names().contains(path.get(0))) {
        key.add(path.get(0));
      } else {
        KeyTypes.column(String.join(".", path), ColumnNames.field(columns, path));
        key.add(Query.HIDDEN + paths.size());
        texts.add(Query.HIDDEN + paths.size());
        paths.add(List.copyOf(path));
      }
    }
    boolean needsMarks = row.contains(MARKED + 0);
    // A diff with no key has a constant for one, which reads no field.
    boolean isConstant =
        query.input().where().isEmpty()
            && query.ranking().isEmpty()
            && query.input().keyExpression().filter(StringUtils::isNumeric).isPresent();
    boolean needsTypes =
        (query.hasSql() && !isConstant)
            || (!needsMarks
                && row.stream().anyMatch(name -> !name.equals(LINE) && !partitions.has(name)));
    List<StructType> typed = new ArrayList<>();
    StructType stored = ColumnNames.strings(texts);
    if (needsTypes) {
      typed.add(shape().typedFields());
      stored = joined(stored, shape().typedFields());
    }
    if (needsMarks) {
      typed.add(shape().markedFields());
      stored = joined(stored, markedUnderHiddenNames());
    }
    StructType schema = withPartitions(stored);
    List<String> spliced =
        partitions.names().stream()
            .filter(name -> row.contains(LINE) && !row.contains(name))
            .toList();
    LineRecords.ParserFactory parsers =
        parsers(
            schema.length(),
            List.copyOf(paths),
            typed,
            partitions,
            spliced,
            presence(query),
            PartitionColumns.of(origin),
            fieldsNamedAsFolders(query, row),
            !origin.input().encoding().equals(Input.RAW_BYTES));
    Projection projection =
        !query.hasSql() && List.of(LINE).containsAll(row)
            ? new Projection(
                Optional.empty(), row.size(), key.stream().map(schema::fieldIndex).toList())
            : query.selecting(columns(row), row.size(), columns(key));
    return RecordScan.of(
        origin.run(),
        schema,
        projection,
        Splits.estimatedBytes(origin.dataFiles()),
        splits -> files.rows(splits, parsers));
  }

  /** The fields that the job uses in place of a partition column, by that column's name. */
  private Map<String, String> fieldsNamedAsFolders(Query query, List<String> row) {
    PartitionColumns folders = PartitionColumns.of(origin);
    Map<String, String> fields = new HashMap<>();
    for (String field : sampled.fieldNames()) {
      if (!row.isEmpty() || query.takesAllColumns() || query.uses().test(field)) {
        folders.names().stream()
            .filter(folder -> ColumnNames.folded(folder).equals(ColumnNames.folded(field)))
            .forEach(folder -> fields.putIfAbsent(folder, field));
      }
    }
    return fields;
  }

  /** The check that each file has the key's fields. If no key is named, no field is required. */
  private JsonKeyPresence presence(Query query) {
    List<List<List<String>>> required =
        query.takesAllColumns()
            ? List.of()
            : query.required(Arrays.asList(columns().schema().fieldNames()));
    return new JsonKeyPresence(
        origin,
        required.stream()
            .filter(
                paths -> paths.stream().noneMatch(path -> partitions.names().contains(path.get(0))))
            .toList(),
        query.ranking().isEmpty() || query.input().hasOptionalKey()
            ? List.of()
            : query.keyPaths().stream().filter(path -> !partitions.has(path.get(0))).toList());
  }

  private static StructType joined(StructType first, StructType second) {
    return new StructType(ArrayUtils.addAll(first.fields(), second.fields()));
  }

  private static List<Column> columns(List<String> names) {
    return names.stream().map(name -> ColumnNames.column(List.of(name))).toList();
  }

  /** The partition columns {@code spliced} are added to each line as fields. */
  private static LineRecords.ParserFactory parsers(
      int width,
      List<List<String>> paths,
      List<StructType> typed,
      PartitionColumns partitions,
      List<String> spliced,
      JsonKeyPresence presence,
      PartitionColumns folders,
      Map<String, String> fieldByFolder,
      boolean isUtf8) {
    return piece -> {
      var row = new SliceRow(width);
      partitions.fill(row, piece.path());
      var added = JsonNodeFactory.instance.objectNode();
      spliced.forEach(
          name -> partitions.value(piece.path(), name).ifPresent(value -> added.put(name, value)));
      String object = added.toString();
      var rows = new JsonRows(paths, typed, object.substring(1, object.length() - 1), row, isUtf8);
      fieldByFolder.forEach(
          (folder, field) ->
              folders.value(piece.path(), folder).ifPresent(value -> rows.require(field)));
      return presence.around(rows, piece);
    };
  }

  private StructType withPartitions(StructType stored) {
    StructType all = stored;
    for (String name : partitions.names()) {
      all = all.add(name, DataTypes.StringType);
    }
    return all;
  }

  private List<String> allNames() {
    return Arrays.asList(withPartitions(shape().keyFields()).fieldNames());
  }

  private JsonShape shape() {
    if (shape == null) {
      shape = JsonSurvey.ofAllRecords(origin);
    }
    return shape;
  }
}

package io.overlap.input.table;

import io.overlap.input.files.Splits;
import io.overlap.input.parquet.PagedFiles;
import io.overlap.input.records.ColumnNames;
import io.overlap.input.records.Columns;
import io.overlap.input.records.Origin;
import io.overlap.input.records.PartitionColumns;
import io.overlap.input.records.Projection;
import io.overlap.input.records.Query;
import io.overlap.input.records.RecordScan;
import io.overlap.input.records.RecordSource;
import io.overlap.input.records.Rows;
import io.overlap.input.records.SparkErrors;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.spark.LazySession;
import io.overlap.spark.rows.ListedFiles;
import io.overlap.spark.rows.NestedTypes;
import io.overlap.spark.storage.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Listed files that one of Spark's file formats reads, such as Parquet, ORC or Avro. */
public final class ColumnarSource implements RecordSource {
  private final Origin origin;
  private final Map<String, String> options;
  private final Optional<PagedFiles> pages;
  private final DatasetScans scans;
  private final SchemaMerge schemas;
  private final PartitionColumns partitions;
  private final StructType partitionSchema;
  private final List<Footers.Alike> kinds;
  private final StructType stored;
  private final StructType columns;
  private final Set<String> inPages;

  private ColumnarSource(Origin origin, Map<String, String> options, Footers.Found footers) {
    this.origin = origin;
    this.options = options;
    pages = footers.pages();
    scans = new DatasetScans(origin, pages.map(PagedFiles::splits).orElse(null));
    schemas =
        new SchemaMerge(LazySession.sqlSettingsOf(origin.run().session()).caseSensitiveAnalysis());
    partitions = PartitionColumns.of(origin);
    partitionSchema = partitions.typed(origin);
    kinds = footers.kinds();
    stored = kinds.stream().reduce(this::join).orElseThrow().schema();
    columns = withPartitions(stored);
    inPages = pages.map(this::columnsIn).orElse(Set.of());
  }

  /** Empty if the input is nothing but empty files. Runs a Spark job if there are several. */
  public static Optional<ColumnarSource> open(Origin origin) {
    if (origin.dataFiles().stream().allMatch(file -> file.getLen() == 0)) {
      return Optional.empty();
    }
    Map<String, String> options = DatasetSource.options(origin);
    return SparkErrors.opening(
        origin.input(),
        "Cannot read %s as %s".formatted(origin.input().location(), origin.format()),
        () -> Optional.of(new ColumnarSource(origin, options, Footers.read(origin, options))));
  }

  @Override
  public Columns columns() {
    return Columns.named(columns);
  }

  @Override
  public RecordScan keys(Query query) {
    checkKey(query);
    return pageScan(query, name -> false)
        .orElseGet(() -> scans.of(frame(query.uses(), query.isInKey()), query.keys()));
  }

  @Override
  public Rows rows(Query query) {
    return rows(query, name -> true);
  }

  @Override
  public Rows rows(Query query, Predicate<String> isWanted) {
    Stream.of(columns.fields())
        .filter(field -> isWanted.test(field.name()))
        .forEach(field -> checkReadable(field, field.name()));
    RecordScan scan =
        pageScan(query, isWanted)
            .orElseGet(
                () ->
                    scans.of(
                        frame(isWanted.or(query.uses()), isWanted.or(query.isInKey())),
                        query.rows(columns, isWanted)));
    Rows rows = Rows.typed(columns(), scan);
    // A nested key or an expression adds fields that are no part of the row.
    boolean hasRowAlone = scan.schema().length() == rows.schema().length();
    return hasRowAlone ? rows.alsoWithoutKeys(query, scan.readers()) : rows;
  }

  @Override
  public void readInPathOrder() {
    scans.readInPathOrder();
  }

  @Override
  public void checkFilesUnchanged() {
    if (scans.wereCut()) {
      Splits.checkUnchanged(origin.run(), origin.dataFiles());
    }
  }

  /** Whether the query's keys are read from Parquet's pages. */
  public boolean readsPages(Query query) {
    return pages.isPresent()
        && !query.hasSql()
        && query.keyPaths().stream()
            .allMatch(path -> path.size() == 1 && inPages.contains(path.get(0)));
  }

  /**
   * Refuses a key column that is stored as bytes and may be text. It may sample it by a Spark job.
   *
   * @param meetsText whether it matters for the key's column at an index
   */
  public void checkBinaryKey(Query query, IntPredicate meetsText) {
    for (int i = 0; i < query.keyPaths().size(); i++) {
      List<String> path = query.keyPaths().get(i);
      if (meetsText.test(i) && isUnannotated(path) && looksLikeText(path)) {
        throw new UsageException(
            ("The column %s of %s is stored as plain binary, and looks like text. Add --option %s=true to"
                    + " read it as text, or --option %3$s=false to compare its bytes in hex.")
                .formatted(
                    Printable.excerpt(String.join(".", path)),
                    origin.input().location(),
                    ParquetSchemas.BINARY_AS_STRING));
      }
    }
  }

  /** The wanted columns and then the rest of the key's, unless any of them needs Spark's reader. */
  private Optional<RecordScan> pageScan(Query query, Predicate<String> isWanted) {
    List<String> row = Stream.of(columns.fieldNames()).filter(isWanted).toList();
    if (!readsPages(query) || !inPages.containsAll(row)) {
      return Optional.empty();
    }
    List<String> key = query.keyPaths().stream().map(path -> path.get(0)).toList();
    List<String> names = Stream.concat(row.stream(), key.stream()).distinct().toList();
    var read = new StructType(names.stream().map(columns::apply).toArray(StructField[]::new));
    var projection =
        new Projection(Optional.empty(), row.size(), key.stream().map(names::indexOf).toList());
    return pages.map(files -> files.scan(read, projection, partitions, partitionSchema));
  }

  /** The folders' columns, and those that every file has once, under one name and in its pages. */
  private Set<String> columnsIn(PagedFiles files) {
    Set<String> names = new HashSet<>(List.of(columns.fieldNames()));
    for (Footers.Alike kind : kinds) {
      StructField[] own = kind.schema().fields();
      Map<String, Long> spellings =
          Stream.of(own)
              .collect(
                  Collectors.groupingBy(one -> schemas.key(one.name()), Collectors.counting()));
      BiPredicate<Integer, DataType> gives = files.typesOf(kind.files());
      names.retainAll(
          IntStream.range(0, own.length)
              .filter(i -> names.contains(own[i].name()))
              .filter(i -> spellings.getOrDefault(schemas.key(own[i].name()), 0L) == 1)
              .filter(
                  i ->
                      Stream.of(own[i], columns.apply(own[i].name()))
                          .allMatch(
                              field ->
                                  FieldMarks.areIdle(field.metadata())
                                      && gives.test(i, field.dataType())))
              .mapToObj(i -> own[i].name())
              .collect(Collectors.toSet()));
    }
    names.addAll(List.of(partitionSchema.fieldNames()));
    return names;
  }

  private void checkKey(Query query) {
    Predicate<String> isInSql = query.mentions();
    Stream.of(columns.fields())
        .filter(field -> isInSql.test(field.name()))
        .forEach(field -> checkReadable(field, field.name()));
    for (Footers.Alike kind : kinds) {
      Set<String> names =
          Stream.of(withPartitions(kind.schema()).fieldNames())
              .map(schemas::key)
              .collect(Collectors.toSet());
      query.checkFileHasKey(
          Arrays.asList(columns.fieldNames()),
          path ->
              path.size() == 1
                  ? names.contains(schemas.key(path.get(0)))
                  : schemas.find(kind.schema(), path).isPresent(),
          kind.files().get(0).getPath());
    }
    for (List<String> path : query.keyPaths()) {
      for (int depth = 1; depth <= path.size(); depth++) {
        StructField field = ColumnNames.field(columns, path.subList(0, depth));
        if (depth == path.size() || FieldMarks.problem(field).isPresent()) {
          checkReadable(field, String.join(".", path.subList(0, depth)));
          break;
        }
      }
    }
  }

  private void checkReadable(StructField field, String name) {
    Optional<String> problem = FieldMarks.problem(field);
    if (problem.isPresent()) {
      throw new UsageException(
          "The column %s of %s %s. Write it again in one form that Spark reads, or use only other columns, with --key and no --rows."
              .formatted(Printable.excerpt(name), origin.input().location(), problem.get()));
    }
    if (NestedTypes.of(field.dataType()) instanceof StructType inner) {
      Stream.of(inner.fields()).forEach(one -> checkReadable(one, name + "." + one.name()));
    }
  }

  private boolean isUnannotated(List<String> path) {
    StructField field = ColumnNames.field(columns, path);
    return field.dataType().equals(DataTypes.BinaryType)
        && field.metadata().equals(FieldMarks.UNANNOTATED);
  }

  private boolean looksLikeText(List<String> path) {
    var plain = new Query(origin.run(), Input.of(origin.input().location()), List.of(path), false);
    RecordScan values =
        pageScan(plain, name -> false)
            .orElseGet(() -> scans.of(frame(path.get(0)::equals, name -> false), plain.keys()));
    return BinarySample.looksLikeText(origin.run(), values);
  }

  /**
   * One scan for all files that store their columns alike. Only the {@code needed} columns may be
   * read. The partitions do not depend on them, as keys and whole rows must be read in the same.
   *
   * @param exact the columns whose timestamps must lose no digit
   */
  private Dataset<Row> frame(Predicate<String> needed, Predicate<String> exact) {
    FileFormat format = fileFormat(exact);
    Set<String> keys =
        Stream.of(columns.fieldNames())
            .filter(needed)
            .map(schemas::key)
            .collect(Collectors.toSet());
    Predicate<String> isNeeded = name -> keys.contains(schemas.key(name));
    List<Footers.Alike> groups = new ArrayList<>();
    for (Footers.Alike kind : kinds) {
      int at = 0;
      while (at < groups.size() && !schemas.agree(groups.get(at).schema(), kind.schema())) {
        at++;
      }
      if (at == groups.size()) {
        groups.add(kind);
      } else {
        groups.set(at, join(groups.get(at), kind));
      }
    }
    if (groups.size() == 1
        && Stream.of(columns.fields())
            .allMatch(field -> !isNeeded.test(field.name()) || SchemaMerge.isReadAsItIs(field))) {
      return scan(format, stored, groups.get(0).files());
    }
    return groups.stream()
        .map(group -> conformed(format, group))
        .reduce(Dataset::union)
        .orElseThrow();
  }

  private FileFormat fileFormat(Predicate<String> exact) {
    boolean mayTruncate = Boolean.parseBoolean(options.get(ExactTimes.TRUNCATE_OPTION));
    var times =
        new ExactTimes(
            Stream.of(columns.fieldNames()).filter(name -> !mayTruncate && exact.test(name)));
    return switch (origin.format()) {
      case Formats.PARQUET -> new ExactParquet(times);
      case Formats.ORC ->
          new ExactOrc(times, anyFileHas(field -> FieldMarks.problem(field).isPresent()));
      default -> ListedFiles.fileFormat(origin.run().session(), origin.format());
    };
  }

  private boolean anyFileHas(Predicate<StructField> column) {
    return kinds.stream().flatMap(kind -> Stream.of(kind.schema().fields())).anyMatch(column);
  }

  private Map<String, String> scanOptions() {
    if (!anyFileHas(field -> field.metadata().equals(StoredFooter.UNKNOWN_TYPE))) {
      return options;
    }
    // The files of one input are all on one file system.
    Path file = origin.dataFiles().get(0).getPath();
    Configuration settings = origin.run().storage().configurationFor(file);
    options.forEach(settings::set);
    Map<String, String> all = new HashMap<>(options);
    all.putAll(KnownTypesFileSystem.settingsFor(file, settings));
    return all;
  }

  private Dataset<Row> conformed(FileFormat format, Footers.Alike group) {
    StructType own = withPartitions(group.schema());
    return scan(format, group.schema(), group.files())
        .select(
            schemas.conform(
                name ->
                    ParquetEncodings.inNanos(ColumnNames.column(List.of(name)), own.apply(name)),
                own,
                columns));
  }

  private Dataset<Row> scan(FileFormat format, StructType schema, List<FileStatus> files) {
    Map<InternalRow, List<FileStatus>> folders =
        files.stream()
            .collect(
                Collectors.groupingBy(
                    file -> partitions.typedValues(partitionSchema, file.getPath()),
                    LinkedHashMap::new,
                    Collectors.toList()));

    return ListedFiles.read(
        origin.run().session(),
        format,
        scanOptions(),
        ParquetEncodings.asRead(SchemaMerge.stored(schema)),
        partitionSchema,
        folders);
  }

  private Footers.Alike join(Footers.Alike earlier, Footers.Alike later) {
    return new Footers.Alike(
        schemas.merge(
            earlier.schema(), later.schema(), Storage.display(later.files().get(0).getPath())),
        Stream.concat(earlier.files().stream(), later.files().stream()).toList());
  }

  /** As in Spark, a folder's value takes the place of a column of the same name in its files. */
  private StructType withPartitions(StructType schema) {
    Map<String, StructField> fields = new LinkedHashMap<>();
    Stream.concat(Stream.of(schema.fields()), Stream.of(partitionSchema.fields()))
        .forEach(field -> fields.put(schemas.key(field.name()), field));
    return new StructType(fields.values().toArray(StructField[]::new));
  }
}

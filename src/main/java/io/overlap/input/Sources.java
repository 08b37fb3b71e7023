package io.overlap.input;

import io.overlap.input.csv.DelimitedSource;
import io.overlap.input.csv.TextExports;
import io.overlap.input.files.BatchReader;
import io.overlap.input.files.Listing;
import io.overlap.input.files.ReadCounts;
import io.overlap.input.integers.RawIntegerSource;
import io.overlap.input.integers.RoaringSource;
import io.overlap.input.json.JsonSource;
import io.overlap.input.records.ColumnNames;
import io.overlap.input.records.Columns;
import io.overlap.input.records.KeySource;
import io.overlap.input.records.Origin;
import io.overlap.input.records.Projection;
import io.overlap.input.records.Query;
import io.overlap.input.records.ReadSettings;
import io.overlap.input.records.RecordScan;
import io.overlap.input.records.RecordSource;
import io.overlap.input.records.Rows;
import io.overlap.input.table.ColumnarSource;
import io.overlap.input.table.DatasetSource;
import io.overlap.input.text.TextSource;
import io.overlap.model.Input;
import io.overlap.model.RoaringFormat;
import io.overlap.model.internal.Formats;
import io.overlap.spark.Run;
import io.overlap.spark.rows.KeyTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Opens the inputs of a run, each by its format. */
public final class Sources {
  private Sources() {}

  /**
   * A source for each input, in their order. An input's attachment is a {@code Dataset}, a {@code
   * File}, {@link InputFiles} or a {@code Function<Run, KeySource>}.
   */
  public static List<Source> open(
      Run run, Listing listing, List<Input> inputs, ReadSettings settings) {
    List<Origin> origins =
        inputs.stream()
            .map(input -> Origin.of(run, listing, settings, input))
            .map(TextExports::recognized)
            .toList();
    IdleOptions.check(origins);
    List<String> namedKey =
        inputs.stream()
            .filter(input -> input.hasHeader() && !input.key().isEmpty())
            .map(Input::key)
            .findFirst()
            .orElse(List.of());
    RowKeys rowKeys = settings.comparesRows() ? RowKeys.of(origins).orElse(null) : null;
    // The first input that has columns gives the key for those that name none.
    Source leader = null;
    List<Optional<Source>> opened = new ArrayList<>();
    for (Origin origin : origins) {
      Optional<Source> source =
          open(rowKeys == null ? origin : RowKeys.adapt(origin), leader, namedKey, rowKeys);
      leader = leader != null ? leader : source.orElse(null);
      opened.add(source);
    }
    List<Source> sources = new ArrayList<>();
    for (int i = 0; i < origins.size(); i++) {
      Optional<Source> source = opened.get(i);
      sources.add(source.isPresent() ? source.get() : empty(origins.get(i), leader));
    }
    Ambiguities.checkBinaryKeys(sources);
    return List.copyOf(sources);
  }

  /**
   * Empty if the input holds nothing, not even the names of its columns. {@code namedKey} is the
   * first key that any input names.
   */
  private static Optional<Source> open(
      Origin origin, @Nullable Source leader, List<String> namedKey, @Nullable RowKeys rowKeys) {
    Input input = origin.input();
    if (origin.files().isPresent() && origin.dataFiles().isEmpty()) {
      return Optional.empty();
    }
    Optional<KeySource> keys = openKeys(origin, keyColumns(input, leader, namedKey));
    if (keys.isPresent()) {
      List<List<String>> key =
          input.keyExpression().isPresent() ? List.of() : List.of(List.of(Query.KEY));
      return Optional.of(
          new Source(origin, keys.get(), new Query(origin.run(), input, key, false)));
    }
    boolean follows = input.key().isEmpty() && input.keyExpression().isEmpty();
    return openTable(origin, follows && leader != null ? leader.key().names() : input.key())
        .map(
            records -> {
              Query query =
                  Optional.ofNullable(rowKeys)
                      .flatMap(whole -> whole.queryOfLines(origin, records))
                      .orElseGet(() -> new KeyChoice(origin, records.columns()).query(leader));
              return new Source(origin, records, query, rowKeys);
            });
  }

  /** The columns that would be the key of {@code input}, if it had a header. */
  private static List<String> keyColumns(
      Input input, @Nullable Source leader, List<String> namedKey) {
    if (!input.hasHeader() || !input.key().isEmpty()) {
      return input.hasHeader() ? input.key() : List.of();
    }
    // The names in a header that no --key confirms may be keys, which Ambiguities looks for.
    boolean followsNames =
        leader != null
            && leader.records().columns().areNamed()
            && !leader.query().keyPaths().isEmpty()
            && !(leader.records() instanceof DelimitedSource && leader.query().takesAllColumns());
    return leader != null && followsNames ? leader.key().names() : namedKey;
  }

  @SuppressWarnings("unchecked")
  private static Optional<KeySource> openKeys(Origin origin, List<String> keyColumns) {
    Run run = origin.run();
    if (origin.input().attachment().orElse(null) instanceof Function<?, ?> opener) {
      return Optional.of(((Function<Run, KeySource>) opener).apply(run));
    }
    return origin
        .files()
        .map(
            files ->
                switch (origin.format()) {
                  case Formats.TEXT -> new TextSource(origin, keyColumns);
                  case Formats.U32LE -> new RawIntegerSource(run, files, Integer.BYTES);
                  case Formats.I64LE -> new RawIntegerSource(run, files, Long.BYTES);
                  case Formats.ROARING -> new RoaringSource(run, files, RoaringFormat.ROARING);
                  case Formats.ROARING64 -> new RoaringSource(run, files, RoaringFormat.ROARING64);
                  default -> null;
                });
  }

  private static Optional<? extends RecordSource> openTable(Origin origin, List<String> wanted) {
    if (origin.isReadBySpark()) {
      return origin.files().isPresent()
          ? ColumnarSource.open(origin)
          : Optional.of(DatasetSource.open(origin));
    }
    return origin.isCsv() ? DelimitedSource.open(origin, wanted) : JsonSource.open(origin, wanted);
  }

  /**
   * The source for an input that holds nothing: it has no rows, and the key columns of {@code
   * leader} if there is one.
   */
  private static Source empty(Origin origin, @Nullable Source leader) {
    List<String> named = origin.input().key();
    StructType schema =
        leader != null
            ? KeyTypes.sparkSchema(leader.key())
            : ColumnNames.strings(named.isEmpty() ? List.of(Query.KEY) : named);
    List<List<String>> paths = Arrays.stream(schema.fieldNames()).map(List::of).toList();
    return new Source(
        origin, new NoRecords(schema), new Query(origin.run(), origin.input(), paths, false));
  }

  private record NoRecords(StructType schema) implements RecordSource {
    @Override
    public boolean hasColumns() {
      return false;
    }

    @Override
    public Columns columns() {
      return List.of(schema.fieldNames()).equals(List.of(Query.KEY))
          ? Columns.unnamed(schema)
          : Columns.named(schema);
    }

    @Override
    public RecordScan keys(Query query) {
      return rows(query).scan();
    }

    @Override
    public Rows rows(Query query) {
      var all =
          new Projection(
              Optional.empty(),
              schema.length(),
              IntStream.range(0, schema.length()).boxed().toList());
      JavaRDD<BatchReader<InternalRow>> none =
          query
              .run()
              .spark()
              .parallelize(List.of(0), 1)
              .map(split -> BatchReader.empty(new ReadCounts()));
      return Rows.typed(columns(), RecordScan.of(query.run(), schema, all, 0, splits -> none));
    }
  }
}

package io.overlap.input.table;

import io.overlap.input.BatchReader;
import io.overlap.input.InputFiles;
import io.overlap.input.Origin;
import io.overlap.input.Rows;
import io.overlap.input.Source;
import io.overlap.input.Splits;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.KeyBuffer;
import io.overlap.kernel.RowBatch;
import io.overlap.kernel.ValueBatch;
import io.overlap.kernel.ValueChunk;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table with its key chosen. */
final class TableSource implements Source {
  private final Origin origin;
  private final Table table;
  private final Query query;
  private final @Nullable Source bareKeys;
  private final @Nullable KeyReading keys;

  private final List<KeyCheck> checks;

  private record KeyReading(Feed feed, KeyRule rule) {}

  /** {@code bareKeys}, if there is one, reads the same keys faster and loads no Spark SQL. */
  TableSource(Origin origin, Table table, Query query, @Nullable Source bareKeys) {
    this.origin = origin;
    this.table = table;
    this.query = query;
    this.bareKeys = bareKeys;
    checks = List.of();
    Reading reading = bareKeys == null ? table.keys(query) : null;
    keys =
        reading == null
            ? null
            : new KeyReading(reading.feed(), new KeyRule(query, reading, origin.settings()));
  }

  private TableSource(TableSource source, List<KeyCheck> checks) {
    origin = source.origin;
    table = source.table;
    query = source.query;
    bareKeys = source.bareKeys;
    keys = source.keys;
    this.checks = checks;
  }

  /** This source, refusing what has two readings that would differ beside {@code others}. */
  TableSource beside(List<Source> others) {
    // Binary columns that meet only each other match in either reading.
    table.checkBinaryKey(
        query,
        column ->
            others.isEmpty() || !others.stream().allMatch(other -> isBinary(other.key(), column)));
    return new TableSource(
        this,
        others.stream()
            .flatMap(
                other ->
                    other instanceof TableSource source
                        ? source.checkFor(this).stream()
                        : Stream.empty())
            .toList());
  }

  private static boolean isBinary(KeySchema key, int column) {
    return column < key.size() && key.column(column).type() == KeyColumn.Type.BINARY;
  }

  private Optional<KeyCheck> checkFor(TableSource other) {
    if (table instanceof KeyTable set
        && set.bareKeys().mayBeUnsigned()
        && query.input().keyExpression().isEmpty()
        && !other.hasIntegerKeys()) {
      return Optional.of(KeyCheck.notUnsigned(name(), other.name()));
    }
    return table
        .unconfirmedHeader()
        .filter(header -> query.takesAllColumns() && !query.hasSql())
        .map(
            header -> {
              var key = new KeyBuffer();
              keys().rule.newEncoder().append(header, key);
              return KeyCheck.notHeader(key.toByteArray(), name(), other.name());
            });
  }

  /** Whether its key is all its columns by default, which other inputs must then have by name. */
  boolean pairsByName() {
    return query.takesAllColumns() && table.hasColumnNames();
  }

  private KeyReading keys() {
    return Objects.requireNonNull(keys);
  }

  @Override
  public String name() {
    return query.input().location();
  }

  @Override
  public String format() {
    return origin.format();
  }

  @Override
  public Optional<InputFiles> files() {
    return table instanceof FrameTable frame ? frame.files() : origin.files();
  }

  @Override
  public boolean isListed() {
    return origin.files().isPresent();
  }

  @Override
  public void checkFilesUnchanged() {
    if (table instanceof FileTable) {
      Splits.checkUnchanged(origin.run(), origin.dataFiles());
    }
  }

  @Override
  public long estimatedBytes() {
    return bareKeys != null ? bareKeys.estimatedBytes() : keys().feed.estimatedBytes();
  }

  @Override
  public boolean isRepeatable() {
    if (bareKeys != null) {
      return bareKeys.isRepeatable();
    }
    return !format().equals(Formats.DATASET)
        && files().isPresent()
        && keys().feed.isDeterministic();
  }

  @Override
  public boolean isCheapToRead() {
    if (bareKeys != null) {
      return bareKeys.isCheapToRead();
    }
    boolean isColumnar = format().equals(Formats.PARQUET) || format().equals(Formats.ORC);
    return isColumnar
        && query.input().keyExpression().isEmpty()
        && query.input().normalization().isEmpty();
  }

  @Override
  public boolean hasIntegerKeys() {
    return key().isInteger();
  }

  @Override
  public KeySchema key() {
    return bareKeys != null ? bareKeys.key() : keys().rule.key();
  }

  @Override
  public List<String> notes() {
    return table.notes();
  }

  @Override
  public JavaRDD<BatchReader<KeyBatch>> keyReaders(long splitBytes) {
    return KeyCheck.apply(
        checks,
        bareKeys != null
            ? bareKeys.keyReaders(splitBytes)
            : keys().feed.readers(splitBytes, Batchers.keys(keys().rule)));
  }

  @Override
  public JavaRDD<BatchReader<ValueBatch>> valueReaders(long splitBytes) {
    if (!hasIntegerKeys()) {
      return Source.super.valueReaders(splitBytes);
    }
    return bareKeys != null
        ? bareKeys.valueReaders(splitBytes)
        : keys().feed.readers(splitBytes, Batchers.values(keys().rule));
  }

  @Override
  public Optional<JavaRDD<BatchReader<ValueChunk>>> chunkReaders(long splitBytes) {
    return bareKeys != null ? bareKeys.chunkReaders(splitBytes) : Optional.empty();
  }

  @Override
  public Rows rows() {
    return new TableRows(table.rows(query));
  }

  @Override
  public Optional<Rows> jsonLines(List<String> beside) {
    return table.jsonLines(query, beside).map(TableRows::new);
  }

  private final class TableRows implements Rows {
    private final Reading reading;

    TableRows(Reading reading) {
      this.reading = reading;
    }

    @Override
    public StructType schema() {
      return reading.rowSchema();
    }

    @Override
    public long estimatedBytes() {
      return reading.feed().estimatedBytes();
    }

    @Override
    public Optional<Character> delimiter() {
      return table.delimiter();
    }

    @Override
    public Map<String, byte[]> headerCells() {
      return table.headerCells();
    }

    @Override
    public boolean hasColumnNames() {
      return table.hasColumnNames();
    }

    @Override
    public JavaRDD<BatchReader<RowBatch>> readers(long splitBytes) {
      var rule = new KeyRule(query, reading, origin.settings());
      return KeyCheck.apply(
          checks, reading.feed().readers(splitBytes, Batchers.rows(rule, schema())));
    }
  }
}

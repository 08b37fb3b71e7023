package io.overlap.input;

import io.overlap.input.files.BatchReader;
import io.overlap.input.files.InputFiles;
import io.overlap.input.files.Splits;
import io.overlap.input.records.Batchers;
import io.overlap.input.records.Columns;
import io.overlap.input.records.KeyRule;
import io.overlap.input.records.KeySource;
import io.overlap.input.records.Origin;
import io.overlap.input.records.Query;
import io.overlap.input.records.RecordScan;
import io.overlap.input.records.RecordSource;
import io.overlap.input.records.Rows;
import io.overlap.input.table.ColumnarSource;
import io.overlap.kernel.integers.ValueChunk;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.BadRecords;
import io.overlap.model.Input;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.rows.TablePlaces;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** One opened input with its key chosen. The same number of splits gives the same partitions. */
public final class Source {
  private final Origin origin;
  private final RecordSource records;
  private Query query;
  private final @Nullable RowKeys rowKeys;
  // Exactly one of these two is set.
  private final @Nullable KeySource bareKeys;
  private @Nullable Keys keys;

  private record Keys(RecordScan scan, KeyRule rule) {}

  Source(Origin origin, RecordSource records, Query query) {
    this(origin, records, query, null);
  }

  Source(Origin origin, RecordSource records, Query query, @Nullable RowKeys rowKeys) {
    this.rowKeys = rowKeys;
    this.origin = origin;
    this.records = records;
    this.query = query;
    boolean isRewritten = query.hasSql() || !query.input().normalization().isEmpty();
    bareKeys = isRewritten ? null : records.asKeys().orElse(null);
    keys = bareKeys == null ? keysOf(records.keys(query)) : null;
  }

  /** For messages and the report. */
  public String name() {
    return origin.input().location();
  }

  /** The options that it is read with. */
  public Input input() {
    return origin.input();
  }

  /** One of {@link Formats}, or the name of a Spark data source. */
  public String format() {
    return origin.format();
  }

  /** False if it holds nothing, not even the names of its columns. */
  public boolean hasColumns() {
    return records.hasColumns();
  }

  /** The columns that its key was chosen from. */
  public Columns columns() {
    return records.columns();
  }

  /** The files behind it, if any are known. */
  public Optional<InputFiles> files() {
    return origin.files().or(records::scannedFiles);
  }

  /** The catalogs' tables behind it. */
  public TablePlaces tables() {
    return records.tables();
  }

  /**
   * Whether its rows are those of its files. In a table, a log can delete rows and touch no file.
   */
  public boolean isListed() {
    return origin.files().isPresent();
  }

  /** About how many bytes its keys take as lines of text. */
  public long estimatedBytes() {
    return bareKeys != null ? bareKeys.estimatedBytes() : keys().scan.estimatedBytes();
  }

  /** About how many bytes its whole rows take as they are stored. */
  public long estimatedRowBytes() {
    return Math.max(
        estimatedBytes(), Splits.estimatedBytes(files().map(InputFiles::files).orElse(List.of())));
  }

  /** Whether a second reading gives the same keys. */
  public boolean isRepeatable() {
    return bareKeys != null
        || (!format().equals(Formats.DATASET) && files().isPresent() && keys().scan.isRepeatable());
  }

  /** Whether reading it again costs no more than reading a copy of its keys would. */
  public boolean isCheapToRead() {
    return bareKeys != null && origin.dataFiles().stream().noneMatch(Splits::isCompressed);
  }

  /**
   * Whether decoding its keys again costs less than writing them and reading them back. That holds
   * for Parquet's pages, and for plain CSV in which one cell is the key and a third of the bytes.
   */
  public boolean isQuickToDecode() {
    return readsPages()
        || (origin.isCsv()
            && keys != null
            && keys.rule.isTextField()
            && !query.hasSql()
            && origin.dataFiles().stream().noneMatch(Splits::isCompressed)
            && estimatedRowBytes() < 3 * estimatedBytes());
  }

  /** Whether its keys are read from Parquet's pages, and not by Spark SQL. */
  public boolean readsPages() {
    return records instanceof ColumnarSource files && files.readsPages(query);
  }

  /** The names and types of its key's columns. */
  public KeySchema key() {
    if (bareKeys != null) {
      return bareKeys.hasIntegerKeys() ? KeySchema.INTEGER : KeySchema.TEXT;
    }
    return keys().rule.key();
  }

  /** Whether its columns' names come from a line that may as well be a record. */
  public boolean hasDoubtfulNames() {
    return records.hasDoubtfulNames();
  }

  /** What was assumed in reading it, in sentences for the summary. */
  public List<String> notes() {
    return records.notes();
  }

  /** The input's whole rows. For JSON Lines this reads the files once, to learn their columns. */
  public Rows rows() {
    return records.rows(query);
  }

  /**
   * The input's rows with at least the top-level columns whose names are wanted. A source that
   * Spark reads gives only those, and reads no other unless the key or the SQL uses it. Text
   * formats give all their columns, and JSON Lines marks its own with a {@link
   * io.overlap.spark.values.JsonMark}.
   */
  public Rows rowsToCompare(Predicate<String> isWanted) {
    return records.rows(query, isWanted);
  }

  /**
   * The names of all its top-level columns, including those that cannot be read. For JSON Lines
   * this reads the files once.
   */
  public List<String> columnNames() {
    Columns all =
        format().equals(Formats.JSONL) ? rowsToCompare(name -> true).columns() : columns();
    return List.of(all.schema().fieldNames());
  }

  /**
   * The input's whole rows in order of file path and place in the file; Spark would read the
   * largest files first. A Dataset keeps its order. From now on, the keys are read in the same
   * partitions as these rows.
   */
  public Rows rowsInPathOrder() {
    records.readInPathOrder();
    return rows();
  }

  /** See {@link RecordSource#rowsAsWritten}. */
  public Optional<Rows> rowsAsWritten(List<String> beside) {
    return records.rowsAsWritten(query, beside);
  }

  /** How each of the {@code rows} gives its key. */
  KeyRule keyRule(Rows rows) {
    return keysOf(rows.scan()).rule;
  }

  /** The key of each of the {@code rows}, read at less cost than they are where that is safe. */
  JavaRDD<BatchReader<KeyBatch>> keyOfEachRow(Rows rows, int splits) {
    // A record can be bad for a cell outside its key, and must then be skipped in both passes.
    boolean skips = query.input().badRecords() != BadRecords.FAIL && !origin.isReadBySpark();
    Keys read =
        keys == null || rows.areLines() || skips || !isRepeatable() ? keysOf(rows.scan()) : keys;
    return Batchers.keyOfEachRow(read.scan.readers().apply(splits), read.rule);
  }

  JavaRDD<BatchReader<KeyBatch>> keyReaders(int splits) {
    return bareKeys != null
        ? bareKeys.keyReaders(splits)
        : Batchers.keys(keys().scan.readers().apply(splits), keys().rule);
  }

  /** Only for a key of one integer. */
  JavaRDD<BatchReader<ValueChunk>> chunkReaders(int splits) {
    return bareKeys != null
        ? bareKeys.chunkReaders(splits)
        : Batchers.values(keys().scan.readers().apply(splits), keys().rule)
            .map(KeySource.ChunkReader::new);
  }

  /** The key that {@code row}, of the fields that its keys are read from, would give. */
  byte[] keyOf(InternalRow row) {
    var key = new KeyBuffer();
    keys().rule.newEncoder().accept(row, key);
    return key.toByteArray();
  }

  RecordSource records() {
    return records;
  }

  Query query() {
    return query;
  }

  /**
   * Reads this input by {@code ranked} from now on. That query must have the same key and rows as
   * the current one.
   */
  void readBy(Query ranked) {
    query = ranked;
    keys = keysOf(records.keys(ranked));
  }

  private Keys keys() {
    return Objects.requireNonNull(keys);
  }

  private Keys keysOf(RecordScan scan) {
    return new Keys(
        scan,
        new KeyRule(
            query, scan, origin.settings(), rowKeys == null ? null : rowKeys.of(query, scan)));
  }
}

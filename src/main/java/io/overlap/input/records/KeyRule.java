package io.overlap.input.records;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.BadRecords;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.rows.KeyEncoder;
import io.overlap.spark.rows.KeyTypes;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** How the fields of a scan become keys. It is made on the driver and shipped to tasks. */
public final class KeyRule implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Input input;
  private final ReadSettings settings;
  private final KeySchema fields;
  private final int[] ordinals;
  private final boolean hashesKeys;
  private final RankEncoder.@Nullable Rule ranks;
  private final @Nullable RowKey rowKey;

  /** Refuses fields that cannot be keys, unless a {@code rowKey} makes the key of them. */
  public KeyRule(Query query, RecordScan scan, ReadSettings settings, @Nullable RowKey rowKey) {
    this.rowKey = rowKey;
    this.input = query.input();
    this.settings = settings;
    hashesKeys = !scan.hasChecksum();
    List<String> names = query.keyNames();
    ordinals = IntStream.range(0, names.size()).map(scan.projection().keyOrdinals()::get).toArray();
    ranks = query.ranking().map(ranking -> RankEncoder.Rule.of(query, ranking, scan)).orElse(null);
    StructField[] all = scan.schema().fields();
    fields =
        rowKey != null
            ? rowKey.key()
            : KeySchema.of(
                IntStream.range(0, ordinals.length)
                    .mapToObj(i -> KeyTypes.column(names.get(i), all[ordinals[i]]))
                    .toList());
    if (settings.integers() && fields.size() > 1) {
      throw new UsageException(
          "--integers needs a key of one column, but that of %s is %s. Choose one with --key."
              .formatted(input.location(), ColumnNames.listed(names)));
    }
  }

  /** The key as results have it, after normalization or parsing. */
  public KeySchema key() {
    if (isIntegerField() || (input.normalization().isEmpty() && !settings.integers())) {
      return fields;
    }
    KeyColumn.Type type = settings.integers() ? KeyColumn.Type.LONG : KeyColumn.Type.STRING;
    return KeySchema.of(fields.names().stream().map(name -> KeyColumn.of(name, type)).toList());
  }

  /** Whether the key is an integer field as it stands, so that it need not be parsed. */
  boolean isIntegerField() {
    return fields.isInteger() && input.normalization().isEmpty();
  }

  /** Whether the keys themselves must show that two readings agree. */
  boolean hashesKeys() {
    return hashesKeys;
  }

  /** Whether the key is the bytes of one field as they stand. */
  public boolean isTextField() {
    return rowKey == null
        && fields.size() == 1
        && firstType() == KeyColumn.Type.STRING
        && input.normalization().isEmpty()
        && !settings.integers();
  }

  boolean skipsBadRecords() {
    return input.badRecords() != BadRecords.FAIL;
  }

  KeyColumn.Type firstType() {
    return fields.column(0).type();
  }

  int firstOrdinal() {
    return ordinals[0];
  }

  int maxKeyBytes() {
    return settings.maxKeyBytes();
  }

  /** Null unless the keys have ranks. */
  @Nullable RankEncoder newRankEncoder() {
    return ranks == null ? null : new RankEncoder(ranks);
  }

  /** Appends the key of a row, or nothing if it is missing. */
  public BiConsumer<InternalRow, KeyBuffer> newEncoder() {
    return rowKey != null
        ? rowKey.newEncoder()
        : new KeyEncoder(fields, ordinals, input.normalization())::append;
  }
}

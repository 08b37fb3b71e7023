package io.overlap.input.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.overlap.input.files.BatchReader;
import io.overlap.input.files.ReadCounts;
import io.overlap.kernel.keys.Decimals;
import io.overlap.kernel.keys.KeyArena;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.kernel.keys.KeyParts;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.rows.ColumnRows;
import io.overlap.spark.rows.ColumnValues;
import java.io.IOException;
import java.util.function.BiConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Steps through rows and works out each one's key. All counting is here, so that passes over keys,
 * values and whole rows count alike.
 */
final class KeyCursor {
  private static final Hasher64 FINGERPRINT = Hashing.komihash5_0();

  private final BatchReader<InternalRow> records;
  private final ReadCounts counts;
  private final BiConsumer<InternalRow, KeyBuffer> encoder;
  private final @Nullable RankEncoder ranks;
  private final boolean hashesKeys;
  private final boolean skipsBadRecords;
  private final boolean hasParts;
  private final boolean isIntegerField;
  private final boolean isTextField;
  private final KeyColumn.Type firstType;
  private final int firstOrdinal;
  private final int maxKeyBytes;
  private final boolean isInteger;
  private final KeyBuffer digits = new KeyBuffer();
  private final KeyBuffer unusedKey = new KeyBuffer();
  private final long[] value = new long[1];
  private final long[] hashes = new long[KeyBatch.CAPACITY];
  private boolean isMissing;

  KeyCursor(KeyRule rule, BatchReader<InternalRow> records) {
    this.records = records;
    counts = records.counts();
    encoder = rule.newEncoder();
    ranks = rule.newRankEncoder();
    hashesKeys = rule.hashesKeys();
    counts.hashesKeys = hashesKeys;
    skipsBadRecords = rule.skipsBadRecords();
    hasParts = rule.key().size() > 1;
    isInteger = rule.key().isInteger();
    isIntegerField = rule.isIntegerField();
    isTextField = rule.isTextField() && ranks == null;
    firstType = rule.firstType();
    firstOrdinal = rule.firstOrdinal();
    maxKeyBytes = rule.maxKeyBytes();
  }

  /** Adds the keys of as many of the next rows as the reader can give without making the rows. */
  void takeKeys(KeyArena keys) throws IOException {
    if (isTextField) {
      int before = keys.size();
      records.takeKeys(firstOrdinal, maxKeyBytes, keys);
      counts.rows += keys.size() - before;
    }
  }

  /**
   * Takes some of the next rows at once if the reader can lend them, and makes {@code keys} theirs,
   * with an empty one for each that is missing.
   */
  @Nullable ColumnRows borrowRows(KeyBatch keys) throws IOException {
    ColumnRows rows = isTextField || isIntegerField ? borrowRows() : null;
    if (rows != null && isTextField) {
      slice(rows.columns().get(firstOrdinal), rows.from(), rows.toExclusive(), keys);
    } else if (rows != null) {
      format(rows.columns().get(firstOrdinal), rows.from(), rows.toExclusive(), keys);
    }
    return rows;
  }

  /**
   * Takes some of the next rows at once, and adds their integer keys to {@code values}, except
   * missing ones. Returns false if the key is not an integer field, or the reader cannot lend rows.
   */
  boolean borrowValues(ValueBatch values) throws IOException {
    ColumnRows rows = isIntegerField ? borrowRows() : null;
    if (rows == null) {
      return false;
    }
    ColumnValues column = rows.columns().get(firstOrdinal);
    for (int i = rows.from(); i < rows.toExclusive(); i++) {
      if (!column.isNull(i)) {
        values.add(column.words[i]);
      }
    }
    counts.missingKeys += rows.size() - values.size();
    return true;
  }

  private @Nullable ColumnRows borrowRows() throws IOException {
    ColumnRows rows =
        ranks == null && !hashesKeys ? records.lendRows(firstOrdinal, maxKeyBytes) : null;
    counts.rows += rows == null ? 0 : rows.size();
    return rows;
  }

  private void slice(ColumnValues column, int from, int toExclusive, KeyBatch keys) {
    int missing = 0;
    keys.borrow(column.bytes);
    for (int i = from; i < toExclusive; i++) {
      keys.addSlice(column.offset(i), column.length(i));
      missing += column.length(i) == 0 ? 1 : 0;
    }
    counts.missingKeys += missing;
  }

  private void format(ColumnValues column, int from, int toExclusive, KeyBatch keys) {
    digits.truncate(0);
    int at = digits.extend((toExclusive - from) * Decimals.MAX_BYTES);
    keys.borrow(digits.bytes());
    for (int i = from; i < toExclusive; i++) {
      int end = column.isNull(i) ? at : Decimals.format(column.words[i], digits.bytes(), at);
      keys.addSlice(at, end - at);
      counts.missingKeys += end == at ? 1 : 0;
      at = end;
    }
  }

  /**
   * The next good row, whose key and any rank are appended to {@code keys} unless it is missing.
   */
  @Nullable InternalRow nextKey(KeyBuffer keys) throws IOException {
    int start = keys.length();
    for (InternalRow row = nextBareKey(keys); row != null; row = nextBareKey(keys)) {
      String problem = ranks == null || keys.length() == start ? null : ranks.append(row, keys);
      if (problem == null) {
        return row;
      }
      keys.truncate(start);
      records.reject(problem);
    }
    return null;
  }

  /** Passes over so many good rows, or all that are left. Its counts then mean nothing. */
  void skip(int rows) throws IOException {
    for (int i = 0; i < rows; i++) {
      // Only its key can tell whether a row is one that is left out.
      unusedKey.truncate(0);
      if ((skipsBadRecords ? nextKey(unusedKey) : records.next()) == null) {
        return;
      }
    }
  }

  private @Nullable InternalRow nextBareKey(KeyBuffer keys) throws IOException {
    if (isInteger) {
      InternalRow row = nextInteger();
      if (row != null && !isMissing) {
        int start = keys.extend(Decimals.MAX_BYTES);
        keys.truncate(Decimals.format(value[0], keys.bytes(), start));
      }
      return row;
    }
    int start = keys.length();
    for (InternalRow row = records.next(); row != null; row = records.next()) {
      counts.rows++;
      encoder.accept(row, keys);
      int length = keys.length() - start;
      if (length <= maxKeyBytes) {
        counts.missingKeys += length == 0 ? 1 : 0;
        return row;
      }
      keys.truncate(start);
      records.reject(
          "a key is longer than %s. Raise --max-key-size".formatted(Sizes.format(maxKeyBytes)));
    }
    return null;
  }

  /** The next good row, whose key is {@link #value} unless it {@link #isMissing}. */
  @Nullable InternalRow nextInteger() throws IOException {
    for (InternalRow row = records.next(); row != null; row = records.next()) {
      counts.rows++;
      if (isIntegerField ? takeInteger(row) : parseInteger(row)) {
        if (isMissing) {
          counts.missingKeys++;
        } else if (hashesKeys) {
          counts.fingerprint += FINGERPRINT.hashLongToLong(value[0]);
        }
        return row;
      }
    }
    return null;
  }

  long value() {
    return value[0];
  }

  boolean isMissing() {
    return isMissing;
  }

  /** Completes keys from {@link #nextKey} and their counts, which is faster a batch at a time. */
  void count(KeyBatch keys) {
    if (ranks != null) {
      RankEncoder.detach(keys);
    }
    if (isInteger) {
      return;
    }
    counts.paddedKeys += countPadded(keys);
    if (hashesKeys) {
      KeyHash.FAST.hash(keys, 0, hashes);
      for (int i = 0; i < keys.size(); i++) {
        counts.fingerprint += keys.length(i) > 0 ? hashes[i] : 0;
      }
    }
  }

  private int countPadded(KeyBatch keys) {
    int padded = 0;
    for (int i = 0; i < keys.size(); i++) {
      int start = keys.offset(i);
      if (keys.length(i) > 0 && isPadded(keys.bytes(), start, start + keys.length(i) - 1)) {
        padded++;
      }
    }
    return padded;
  }

  private boolean isPadded(byte[] bytes, int first, int last) {
    if (hasParts) {
      for (int at = first; at <= last; at++) {
        if (bytes[at] == KeyParts.SEPARATOR
            && ((at > first && isBlank(bytes[at - 1])) || (at < last && isBlank(bytes[at + 1])))) {
          return true;
        }
      }
    }
    return isBlank(bytes[first]) || isBlank(bytes[last]);
  }

  private static boolean isBlank(byte character) {
    return character == ' ' || character == '\t';
  }

  private boolean takeInteger(InternalRow row) {
    isMissing = row.isNullAt(firstOrdinal);
    if (!isMissing) {
      value[0] =
          switch (firstType) {
            case BYTE -> row.getByte(firstOrdinal);
            case SHORT -> row.getShort(firstOrdinal);
            case INT -> row.getInt(firstOrdinal);
            default -> row.getLong(firstOrdinal);
          };
    }
    return true;
  }

  private boolean parseInteger(InternalRow row) {
    digits.truncate(0);
    encoder.accept(row, digits);
    Decimals.Outcome outcome = Decimals.parse(digits.bytes(), 0, digits.length(), value, 0);
    isMissing = outcome == Decimals.Outcome.BLANK;
    if (isMissing || outcome == Decimals.Outcome.INTEGER) {
      return true;
    }
    records.reject(
        "%s is %s. Compare the keys as text, without --integers"
            .formatted(
                Printable.excerpt(new String(digits.toByteArray(), UTF_8)),
                outcome == Decimals.Outcome.OUT_OF_RANGE
                    ? "outside the signed 64-bit range"
                    : "not an integer"));
    return false;
  }
}

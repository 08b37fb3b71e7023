package io.overlap.sql;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.Words;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Turns the columns of a row into a key and back. Two keys have equal bytes exactly when Spark
 * groups their rows together, provided that floating-point values were normalized.
 *
 * <p>A key is an {@link UnsafeRow} without its padding: a null bit for each column, then each value
 * that is not null, as 4 bytes, as 8 bytes, or as a length and that many bytes. The length takes
 * one byte, or is 255 and four more.
 */
final class KeyLayout implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int VARIABLE = 0;
  private static final int LONG_LENGTH = 255;
  private static final Set<DataType> READ_FROM_ANY_ROW =
      Set.of(
          DataTypes.IntegerType,
          DataTypes.DateType,
          DataTypes.LongType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType,
          DataTypes.StringType);
  private static final Set<DataType> READ_FROM_UNSAFE_ROW =
      Set.of(
          DataTypes.BooleanType,
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.FloatType,
          DataTypes.DoubleType,
          DataTypes.BinaryType);

  private final int[] widths;
  private final int nullBytes;
  private final int mostFixedBytes;

  KeyLayout(List<Expression> columns) {
    widths = columns.stream().map(Expression::dataType).mapToInt(KeyLayout::width).toArray();
    nullBytes = (widths.length + Byte.SIZE - 1) / Byte.SIZE;
    mostFixedBytes = nullBytes + widths.length * Long.BYTES;
  }

  /** Whether equal values have equal bytes. A string with a collation is another type. */
  static boolean supports(DataType type) {
    if (type instanceof ArrayType array) {
      return supports(array.elementType());
    }
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).allMatch(field -> supports(field.dataType()));
    }
    return READ_FROM_ANY_ROW.contains(type)
        || READ_FROM_UNSAFE_ROW.contains(type)
        || type instanceof DecimalType
        || type instanceof YearMonthIntervalType
        || type instanceof DayTimeIntervalType;
  }

  /** Whether {@link #encode} can take this type only from an {@link UnsafeRow}. */
  static boolean needsUnsafeRow(DataType type) {
    return !READ_FROM_ANY_ROW.contains(type);
  }

  /** Appends the key of the fields of {@code row} at {@code ordinals}. */
  void encode(InternalRow row, int[] ordinals, KeyBuffer key) {
    int start = key.extend(mostFixedBytes);
    byte[] bytes = key.bytes();
    int at = start + nullBytes;
    int nulls = 0;
    for (int column = 0; column < widths.length; column++) {
      int ordinal = ordinals[column];
      nulls = (column & 7) == 0 ? 0 : nulls;
      if (row.isNullAt(ordinal)) {
        nulls |= nullBit(column);
      } else if (widths[column] == Long.BYTES) {
        Words.putLong(bytes, at, row.getLong(ordinal));
        at += Long.BYTES;
      } else if (widths[column] == Integer.BYTES) {
        Words.putInt(bytes, at, row.getInt(ordinal));
        at += Integer.BYTES;
      } else {
        // An UnsafeRow gives the bytes of any variable-length field as a string.
        UTF8String value = row.getUTF8String(ordinal);
        key.extend(value.numBytes());
        bytes = key.bytes();
        at = put(value, bytes, at);
      }
      bytes[start + (column >> 3)] = (byte) nulls;
    }
    key.truncate(at);
  }

  /** The row of one key, valid until {@code writer} is used again. */
  UnsafeRow decode(KeyBatch keys, int index, UnsafeRowWriter writer) {
    byte[] bytes = keys.bytes();
    int start = keys.offset(index);
    int at = start + nullBytes;
    writer.reset();
    writer.zeroOutNullBytes();
    for (int column = 0; column < widths.length; column++) {
      if ((bytes[start + (column >> 3)] & nullBit(column)) != 0) {
        writer.setNullAt(column);
      } else if (widths[column] == Long.BYTES) {
        writer.write(column, Words.getLong(bytes, at));
        at += Long.BYTES;
      } else if (widths[column] == Integer.BYTES) {
        writer.write(column, Words.getInt(bytes, at));
        at += Integer.BYTES;
      } else {
        int length = Byte.toUnsignedInt(bytes[at++]);
        if (length == LONG_LENGTH) {
          length = Words.getInt(bytes, at);
          at += Integer.BYTES;
        }
        writer.write(column, bytes, at, length);
        at += length;
      }
    }
    return writer.getRow();
  }

  UnsafeRowWriter newWriter() {
    return new UnsafeRowWriter(widths.length);
  }

  /** Returns where the value ends. */
  private static int put(UTF8String value, byte[] bytes, int at) {
    int length = value.numBytes();
    bytes[at++] = (byte) Math.min(length, LONG_LENGTH);
    if (length >= LONG_LENGTH) {
      Words.putInt(bytes, at, length);
      at += Integer.BYTES;
    }
    if (value.getBaseObject() instanceof byte[] array) {
      int offset = (int) (value.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      System.arraycopy(array, offset, bytes, at, length);
    } else {
      value.writeToMemory(bytes, Platform.BYTE_ARRAY_OFFSET + (long) at);
    }
    return at + length;
  }

  private static byte nullBit(int column) {
    return (byte) (1 << (column & 7));
  }

  // An UnsafeRow fills the rest of a narrow value's word with zeros.
  private static int width(DataType type) {
    if (type instanceof DecimalType decimal) {
      return decimal.precision() <= Decimal.MAX_LONG_DIGITS() ? Long.BYTES : VARIABLE;
    }
    return UnsafeRow.isFixedLength(type) ? Math.max(Integer.BYTES, type.defaultSize()) : VARIABLE;
  }
}

package io.overlap.spark.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.overlap.kernel.keys.Decimals;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.internal.KeyColumn;
import io.overlap.spark.values.PlainValues;
import io.overlap.spark.values.ValueText;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Writes the text form of a key's column, as {@link ValueText} spells it, and parses it again.
 * Saved filters hash these bytes, so they never change. A timestamp without a zone is taken to be
 * in UTC.
 */
public final class TextForms {
  private TextForms() {}

  /** Appends the text form of a row's field, which is not null. */
  public interface Writer {
    void append(InternalRow row, int ordinal, KeyBuffer key);
  }

  public static Writer writer(KeyColumn column) {
    return switch (column.type()) {
      case STRING, UUID, NANOS, NANOS_NTZ, TIME -> SliceRow::appendText;
      case CHAR -> (row, at, key) -> appendString(row.getUTF8String(at).trimRight(), key);
      case BYTE -> (row, at, key) -> appendInteger(row.getByte(at), key);
      case SHORT -> (row, at, key) -> appendInteger(row.getShort(at), key);
      case INT -> (row, at, key) -> appendInteger(row.getInt(at), key);
      case LONG -> (row, at, key) -> appendInteger(row.getLong(at), key);
      case DECIMAL ->
          (row, at, key) ->
              appendDecimal(
                  row.getDecimal(at, column.precision(), column.scale()).toJavaBigDecimal(), key);
      case BINARY -> (row, at, key) -> key.appendHex(row.getBinary(at));
      case BOOLEAN, DATE, TIMESTAMP, TIMESTAMP_NTZ ->
          writer(KeyTypes.sparkType(column), Metadata.empty());
    };
  }

  /** For any type. It is slower than the writers of strings, integers and bytes in a key. */
  static Writer writer(DataType type, Metadata marks) {
    return (row, at, out) -> {
      Object value = PlainValues.at(row, at, type, marks);
      out.append(value == null ? "null" : ValueText.string(value));
    };
  }

  public static void appendString(UTF8String text, KeyBuffer key) {
    int start = key.extend(text.numBytes());
    if (text.getBaseObject() instanceof byte[] bytes) {
      int offset = (int) (text.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      System.arraycopy(bytes, offset, key.bytes(), start, text.numBytes());
    } else {
      text.writeToMemory(key.bytes(), Platform.BYTE_ARRAY_OFFSET + (long) start);
    }
  }

  private static void appendInteger(long value, KeyBuffer key) {
    int start = key.extend(Decimals.MAX_BYTES);
    key.truncate(Decimals.format(value, key.bytes(), start));
  }

  private static void appendDecimal(BigDecimal value, KeyBuffer key) {
    key.append(ValueText.string(value.stripTrailingZeros()));
  }

  /** The value, as an {@link InternalRow} holds it, whose text form is {@code text}. */
  public static Object parse(KeyColumn column, byte[] text) {
    return switch (column.type()) {
      case STRING, CHAR, UUID, NANOS, NANOS_NTZ, TIME -> UTF8String.fromBytes(text);
      case BYTE -> Byte.valueOf(ascii(text));
      case SHORT -> Short.valueOf(ascii(text));
      case INT -> Integer.valueOf(ascii(text));
      case LONG -> Long.valueOf(ascii(text));
      case BOOLEAN -> Boolean.valueOf(ascii(text));
      case DECIMAL ->
          Decimal.apply(new BigDecimal(ascii(text)), column.precision(), column.scale());
      case DATE -> Integer.valueOf(Math.toIntExact(LocalDate.parse(ascii(text)).toEpochDay()));
      case TIMESTAMP, TIMESTAMP_NTZ ->
          Long.valueOf(DateTimeUtils.instantToMicros(Instant.parse(ascii(text))));
      case BINARY -> HexFormat.of().parseHex(ascii(text));
    };
  }

  private static String ascii(byte[] text) {
    return new String(text, US_ASCII);
  }
}

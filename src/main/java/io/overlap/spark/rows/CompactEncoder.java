package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.Varints;
import io.overlap.kernel.keys.Words;
import io.overlap.spark.rows.CompactRows.Form;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@link CompactRows} after a conversion, on one thread. Each follows its key: {@code | the
 * key's length, a varint | key | row |}.
 */
public final class CompactEncoder {
  private final RowConversion conversion;
  private final Form[] forms;
  private final int nullBytes;
  // For each field, where a row has it if it needs no conversion, or else -1.
  private final int[] places;
  private final @Nullable UnsafeProjection[] projections;
  private final boolean takesColumns;
  private final GenericInternalRow single = new GenericInternalRow(1);
  private final KeyBuffer encoded = new KeyBuffer();

  public CompactEncoder(RowConversion conversion) {
    this.conversion = conversion;
    forms = CompactRows.formsOf(conversion.result());
    nullBytes = CompactRows.nullBytes(forms);
    places = new int[forms.length];
    projections = new UnsafeProjection[forms.length];
    for (int i = 0; i < forms.length; i++) {
      if (forms[i] == Form.WORD || forms[i] == Form.BYTES) {
        projections[i] =
            UnsafeProjection.create(new DataType[] {conversion.result().fields()[i].dataType()});
      }
      places[i] = projections[i] == null ? conversion.placeIfUnconverted(i) : -1;
    }
    takesColumns = IntStream.of(places).allMatch(place -> place >= 0);
  }

  /** Appends {@code row}, whose key is all of {@code keys} from {@code keyStart} on. */
  public void append(InternalRow row, KeyBuffer keys, int keyStart, KeyBuffer out) {
    Varints.append(keys.length() - keyStart, out);
    out.append(keys.bytes(), keyStart, keys.length() - keyStart);
    int start = out.length();
    for (int i = 0; i < nullBytes; i++) {
      out.append((byte) 0);
    }
    for (int i = 0; i < forms.length; i++) {
      boolean isPresent =
          places[i] < 0 ? appendConverted(i, row, out) : append(forms[i], row, places[i], out);
      if (!isPresent) {
        setNull(i, out.bytes(), start);
      }
    }
  }

  /** Whether it can {@link #encode} columns. */
  public boolean takesColumns() {
    return takesColumns;
  }

  /** Makes {@code out} what {@link #append} would make of each row, until the next call. */
  public void encode(ColumnRows rows, KeyBatch keys, KeyBatch out) {
    var columns = new ColumnValues[forms.length];
    long rowBytes = (long) Varints.MAX_BYTES + nullBytes;
    for (int i = 0; i < forms.length; i++) {
      columns[i] = rows.columns().get(places[i]);
      rowBytes += Varints.MAX_BYTES + columns[i].longest;
    }
    encoded.truncate(0);
    encoded.extend(
        Math.toIntExact(rows.size() * rowBytes + keys.lineBytes() + Words.SHORT_COPY_BYTES));
    byte[] bytes = encoded.bytes();
    out.borrow(bytes);
    for (int i = 0, start = 0; i < rows.size(); i++) {
      int at = putBytes(keys.bytes(), keys.offset(i), keys.length(i), bytes, start);
      at = putRow(columns, rows.from() + i, bytes, at);
      out.addSlice(start, at - start);
      start = at;
    }
  }

  private int putRow(ColumnValues[] columns, int row, byte[] out, int start) {
    int at = start;
    do {
      out[at++] = 0;
    } while (at < start + nullBytes);
    for (int i = 0; i < columns.length; i++) {
      ColumnValues column = columns[i];
      Form form = forms[i];
      long word = column.words[row];
      if (column.isNull(row)) {
        setNull(i, out, start);
      } else if (form == Form.STRING || form == Form.BINARY) {
        at = putBytes(column.bytes, column.offset(row), column.length(row), out, at);
      } else if (form == Form.DOUBLE) {
        at = putDouble(Double.longBitsToDouble(word), out, at);
      } else if (form == Form.FLOAT) {
        at = putFloat(Float.intBitsToFloat((int) word), out, at);
      } else {
        at = putInteger(form == Form.INT ? (int) word : word, out, at);
      }
    }
    return at;
  }

  private static void setNull(int field, byte[] out, int start) {
    out[start + field / Byte.SIZE] |= (byte) (1 << (field % Byte.SIZE));
  }

  private static int putBytes(byte[] source, int offset, int length, byte[] out, int at) {
    return Words.copyToEnd(source, offset, length, out, Varints.put(length, out, at));
  }

  private static int putInteger(long value, byte[] out, int at) {
    return Varints.put((value << 1) ^ (value >> 63), out, at);
  }

  // Adding 0 makes -0.0 into 0.0, and these bits are the same for every NaN.
  private static int putDouble(double value, byte[] out, int at) {
    Words.putLong(out, at, Double.doubleToLongBits(value + 0.0));
    return at + Long.BYTES;
  }

  private static int putFloat(float value, byte[] out, int at) {
    Words.putInt(out, at, Float.floatToIntBits(value + 0f));
    return at + Integer.BYTES;
  }

  private boolean appendConverted(int field, InternalRow row, KeyBuffer out) {
    single.update(0, conversion.valueOf(row, field));
    UnsafeProjection projection = projections[field];
    if (projection == null) {
      return append(forms[field], single, 0, out);
    }
    Form form = forms[field] == Form.WORD ? Form.LONG : Form.BINARY;
    return append(form, projection.apply(single), 0, out);
  }

  /** Returns false for a null. */
  private static boolean append(Form form, InternalRow row, int at, KeyBuffer out) {
    if (row.isNullAt(at)) {
      return false;
    }
    if (form == Form.STRING) {
      appendString(row, at, out);
    } else if (form == Form.BINARY) {
      byte[] value = row.getBinary(at);
      Varints.append(value.length, out);
      out.append(value, 0, value.length);
    } else {
      int start = out.extend(Varints.MAX_BYTES);
      out.truncate(putNumber(form, row, at, out.bytes(), start));
    }
    return true;
  }

  private static int putNumber(Form form, InternalRow row, int field, byte[] out, int at) {
    if (form == Form.DOUBLE) {
      return putDouble(row.getDouble(field), out, at);
    }
    return form == Form.FLOAT
        ? putFloat(row.getFloat(field), out, at)
        : putInteger(form == Form.INT ? row.getInt(field) : row.getLong(field), out, at);
  }

  // A string's length is known only once it is copied, and mostly takes one byte.
  private static void appendString(InternalRow row, int at, KeyBuffer out) {
    int start = out.extend(1);
    SliceRow.appendText(row, at, out);
    int length = out.length() - start - 1;
    if (length > Byte.MAX_VALUE) {
      int lengthBytes = Varints.bytesOf(length);
      out.extend(lengthBytes - 1);
      System.arraycopy(out.bytes(), start + 1, out.bytes(), start + lengthBytes, length);
    }
    Varints.put(length, out.bytes(), start);
  }
}

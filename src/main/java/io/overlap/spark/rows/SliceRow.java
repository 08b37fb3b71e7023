package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyBuffer;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A row whose text fields can be slices of a reader's buffer. Such a field becomes an object only
 * if it is asked for as one.
 */
public final class SliceRow extends GenericInternalRow {
  private static final long serialVersionUID = 1L;
  private static final int NO_SLICE = -1;

  private final int[] offsets;
  private final int[] lengths;
  private byte[] buffer = new byte[0];

  public SliceRow(int fields) {
    super(fields);
    offsets = new int[fields];
    lengths = new int[fields];
    Arrays.fill(lengths, NO_SLICE);
  }

  /** Sets the array in which all slices lie. */
  public void pointTo(byte[] bytes) {
    buffer = bytes;
  }

  public void setSlice(int field, int offset, int length) {
    offsets[field] = offset;
    lengths[field] = length;
  }

  /** Appends the bytes of a field of text, which is not null, of any row. */
  public static void appendText(InternalRow row, int field, KeyBuffer out) {
    if (row instanceof SliceRow slices && slices.lengths[field] != NO_SLICE) {
      out.append(slices.buffer, slices.offsets[field], slices.lengths[field]);
    } else if (row instanceof ColumnRow columns) {
      columns.appendBytes(field, out);
    } else {
      TextForms.appendString(row.getUTF8String(field), out);
    }
  }

  @Override
  public Object genericGet(int field) {
    return lengths[field] == NO_SLICE
        ? super.genericGet(field)
        : UTF8String.fromBytes(buffer, offsets[field], lengths[field]);
  }

  @Override
  public boolean isNullAt(int field) {
    return lengths[field] == NO_SLICE && super.genericGet(field) == null;
  }

  @Override
  public void setNullAt(int field) {
    update(field, null);
  }

  @Override
  public void update(int field, @Nullable Object value) {
    lengths[field] = NO_SLICE;
    super.update(field, value);
  }
}

package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyBuffer;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A view of one row of some {@link ColumnValues}. */
public final class ColumnRow extends GenericInternalRow {
  private static final long serialVersionUID = 1L;

  private final transient ColumnValues[] columns;
  private final StructType schema;
  private int index;

  public ColumnRow(StructType schema, ColumnValues[] columns) {
    super(columns.length);
    this.schema = schema;
    this.columns = columns;
  }

  public ColumnRow at(int row) {
    index = row;
    return this;
  }

  void appendBytes(int field, KeyBuffer out) {
    ColumnValues column = columns[field];
    out.append(column.bytes, column.offset(index), column.length(index));
  }

  @Override
  public boolean isNullAt(int field) {
    return columns[field].isNull(index);
  }

  @Override
  public long getLong(int field) {
    return columns[field].words[index];
  }

  @Override
  public int getInt(int field) {
    return (int) getLong(field);
  }

  @Override
  public double getDouble(int field) {
    return Double.longBitsToDouble(getLong(field));
  }

  @Override
  public @Nullable UTF8String getUTF8String(int field) {
    ColumnValues column = columns[field];
    return isNullAt(field)
        ? null
        : UTF8String.fromBytes(column.bytes, column.offset(index), column.length(index));
  }

  @Override
  public @Nullable Object genericGet(int field) {
    DataType type = schema.fields()[field].dataType();
    ColumnValues column = columns[field];
    int offset = column.offset(index);
    if (isNullAt(field)) {
      return null;
    } else if (type instanceof StringType) {
      return getUTF8String(field);
    } else if (type instanceof BinaryType) {
      return Arrays.copyOfRange(column.bytes, offset, offset + column.length(index));
    } else if (type instanceof LongType) {
      return getLong(field);
    } else if (type instanceof DoubleType) {
      return getDouble(field);
    } else if (type instanceof FloatType) {
      return Float.intBitsToFloat(getInt(field));
    } else if (type instanceof ShortType) {
      return (short) getInt(field);
    } else if (type instanceof ByteType) {
      return (byte) getInt(field);
    }
    return getInt(field);
  }
}

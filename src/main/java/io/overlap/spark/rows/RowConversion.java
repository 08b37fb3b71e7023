package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Chooses fields of rows, and changes their values. Each task has a copy of its own. */
public final class RowConversion implements Serializable {
  /** Leaves a value as it is. */
  public static final Change NONE = Unchanged.VALUE;

  private static final long serialVersionUID = 1L;

  private final DataType[] types;
  private final int[] indexes;
  private final Change[] changes;
  private final StructType result;
  private final boolean worksInPlace;
  private transient @Nullable UnsafeProjection projection;
  private transient @Nullable RowBatch converted;

  /** From a value that is not null, as an {@link InternalRow} holds it, to another. */
  @FunctionalInterface
  public interface Change extends Serializable {
    @Nullable Object apply(Object value);
  }

  /** Gives a number as a float or a double, with 0.0 for -0.0 and one NaN for all. */
  public enum Standard implements Change {
    FLOAT,
    DOUBLE;

    @Override
    public Object apply(Object value) {
      double number = of(((Number) value).doubleValue());
      return this == FLOAT ? (Object) (float) number : (Object) number;
    }

    private static double of(double number) {
      return Double.isNaN(number) ? Double.NaN : number + 0.0;
    }
  }

  /**
   * Field {@code i} of {@code result} is field {@code indexes[i]} of {@code source} after {@code
   * changes[i]}. It is null if that index is -1.
   */
  public RowConversion(StructType source, int[] indexes, List<Change> changes, StructType result) {
    types = Stream.of(source.fields()).map(StructField::dataType).toArray(DataType[]::new);
    this.indexes = indexes.clone();
    this.changes = changes.toArray(Change[]::new);
    this.result = result;
    worksInPlace =
        indexes.length == types.length
            && IntStream.range(0, indexes.length).allMatch(this::staysInPlace);
  }

  public static RowConversion reordering(StructType source, int[] indexes) {
    var result =
        new StructType(
            IntStream.of(indexes).mapToObj(i -> source.fields()[i]).toArray(StructField[]::new));
    return new RowConversion(source, indexes, Collections.nCopies(indexes.length, NONE), result);
  }

  /** A new row, whose values may lie in the bytes of the old. */
  public InternalRow apply(InternalRow row) {
    @Nullable Object[] values = new Object[indexes.length];
    for (int i = 0; i < values.length; i++) {
      values[i] =
          indexes[i] < 0 || row.isNullAt(indexes[i])
              ? null
              : changes[i].apply(row.get(indexes[i], types[indexes[i]]));
    }
    return new GenericInternalRow(values);
  }

  /**
   * Converts a batch of {@link PackedRows}, which keep their keys. It may change them, and the
   * result is valid until the next call.
   */
  public RowBatch apply(RowBatch rows) {
    if (worksInPlace) {
      IntStream.range(0, changes.length)
          .filter(i -> !changes[i].equals(NONE))
          .forEach(i -> standardize(rows.rows(), i));
      return rows;
    }
    if (projection == null || converted == null) {
      projection = UnsafeProjection.create(result);
      converted = new RowBatch();
    }
    converted.keys().borrow(rows.keys().bytes());
    converted.rows().clear();
    for (int i = 0; i < rows.size(); i++) {
      converted.keys().addSlice(rows.keys().offset(i), rows.keys().length(i));
      PackedRows.add(
          projection.apply(apply(PackedRows.at(rows.rows(), i, types.length))), converted.rows());
    }
    return converted;
  }

  private boolean staysInPlace(int field) {
    return indexes[field] == field
        && (changes[field].equals(NONE)
            || (changes[field] instanceof Standard
                && types[field].equals(result.fields()[field].dataType())));
  }

  private void standardize(KeyBatch rows, int field) {
    for (int i = 0; i < rows.size(); i++) {
      UnsafeRow row = PackedRows.at(rows, i, types.length);
      if (row.isNullAt(field)) {
        continue;
      }
      if (changes[field].equals(Standard.FLOAT)) {
        row.setFloat(field, (float) Standard.of(row.getFloat(field)));
      } else {
        row.setDouble(field, Standard.of(row.getDouble(field)));
      }
    }
  }

  private enum Unchanged implements Change {
    VALUE;

    @Override
    public Object apply(Object value) {
      return value;
    }
  }
}

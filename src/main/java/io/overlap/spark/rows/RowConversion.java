package io.overlap.spark.rows;

import io.overlap.kernel.keys.RowBatch;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.InternalRow$;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function2;

/** Chooses fields of rows, and changes their values. Each task has a copy of its own. */
public final class RowConversion implements Serializable {
  /** Leaves a value as it is. */
  public static final Change NONE = Unchanged.VALUE;

  private static final long serialVersionUID = 1L;

  private final DataType[] types;
  private final int[] indexes;
  private final Change[] changes;
  private final StructType result;
  // A view into a batch of columns has no generic getter for some types.
  private final List<Function2<SpecializedGetters, Object, Object>> getters;
  private final boolean changesNothing;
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
      double given = ((Number) value).doubleValue();
      double number = Double.isNaN(given) ? Double.NaN : given + 0.0;
      return this == FLOAT ? (Object) (float) number : (Object) number;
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
    getters = Stream.of(types).map(type -> InternalRow$.MODULE$.getAccessor(type, false)).toList();
    changesNothing =
        indexes.length == types.length
            && IntStream.range(0, indexes.length)
                .allMatch(i -> indexes[i] == i && changes.get(i).equals(NONE));
  }

  public static RowConversion reordering(StructType source, int[] indexes) {
    var result =
        new StructType(
            IntStream.of(indexes).mapToObj(i -> source.fields()[i]).toArray(StructField[]::new));
    return new RowConversion(source, indexes, Collections.nCopies(indexes.length, NONE), result);
  }

  StructType result() {
    return result;
  }

  /** A new row, whose values may lie in the bytes of the old. */
  public InternalRow apply(InternalRow row) {
    @Nullable Object[] values = new Object[indexes.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = valueOf(row, i);
    }
    return new GenericInternalRow(values);
  }

  /** One field of the result. */
  @Nullable Object valueOf(InternalRow row, int field) {
    int index = indexes[field];
    if (index < 0 || row.isNullAt(index)) {
      return null;
    }
    return changes[field].apply(getters.get(index).apply(row, index));
  }

  /**
   * The index of {@code field} in the source, if its value needs no change other than to the {@link
   * Standard} form; else -1.
   */
  int placeIfUnconverted(int field) {
    int index = indexes[field];
    boolean isUnconverted =
        index >= 0
            && (changes[field].equals(NONE) || changes[field] instanceof Standard)
            && types[index].equals(result.fields()[field].dataType());
    return isUnconverted ? index : -1;
  }

  /**
   * Converts a batch of {@link PackedRows}, which keep their keys. The result is valid until the
   * next call.
   */
  public RowBatch apply(RowBatch rows) {
    if (changesNothing) {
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

  private enum Unchanged implements Change {
    VALUE;

    @Override
    public Object apply(Object value) {
      return value;
    }
  }
}

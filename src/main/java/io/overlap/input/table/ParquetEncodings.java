package io.overlap.input.table;

import io.overlap.spark.rows.NestedTypes;
import io.overlap.spark.rows.TextType;
import java.util.stream.Stream;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The Parquet columns that Spark must be asked to read in another type or unit than their own. */
final class ParquetEncodings {
  /**
   * A decimal of up to 18 digits that is stored as bytes of varying length. Spark's vectorized
   * reader fails on it unless it is asked for more digits.
   */
  static final Metadata BINARY_DECIMAL =
      new MetadataBuilder().putBoolean("overlap.binaryDecimal", true).build();

  private static final String NANOS_PER_UNIT = "overlap.nanosPerUnit";
  private static final long MILLISECOND = 1_000_000;
  private static final long MICROSECOND = 1_000;

  private ParquetEncodings() {}

  /** The mark of a {@link TextType#TIME} that is stored in {@code unit}. */
  static Metadata time(TimeUnit unit) {
    Metadata time = TextType.TIME.metadata();
    return unit == TimeUnit.NANOS
        ? time
        : new MetadataBuilder()
            .withMetadata(time)
            .putLong(NANOS_PER_UNIT, unit == TimeUnit.MILLIS ? MILLISECOND : MICROSECOND)
            .build();
  }

  /** {@code stored} in the types that Spark's reader must be given. */
  static StructType asRead(StructType stored) {
    return new StructType(
        Stream.of(stored.fields()).map(ParquetEncodings::asRead).toArray(StructField[]::new));
  }

  private static StructField asRead(StructField field) {
    DataType leaf = NestedTypes.of(field.dataType());
    if (leaf instanceof StructType inner) {
      leaf = asRead(inner);
    } else if (leaf instanceof DecimalType decimal && field.metadata().equals(BINARY_DECIMAL)) {
      leaf = DataTypes.createDecimalType(DecimalType.MAX_PRECISION(), decimal.scale());
    } else if (nanosPerUnit(field) == MILLISECOND) {
      leaf = DataTypes.IntegerType;
    }
    return new StructField(
        field.name(), NestedTypes.with(field.dataType(), leaf), true, field.metadata());
  }

  /** The {@code value} that was read for {@code field}, with each time in nanoseconds. */
  static Column inNanos(Column value, StructField field) {
    return hasCoarseTimes(field)
        ? NestedTypes.map(value, field.dataType(), leaf -> leafInNanos(leaf, field))
        : value;
  }

  private static Column leafInNanos(Column leaf, StructField field) {
    if (!(NestedTypes.of(field.dataType()) instanceof StructType inner)) {
      return leaf.cast(DataTypes.LongType).multiply(nanosPerUnit(field));
    }
    Column[] fields =
        Stream.of(inner.fields())
            .map(one -> inNanos(leaf.getField(one.name()), one).as(one.name()))
            .toArray(Column[]::new);
    return functions.when(leaf.isNotNull(), functions.struct(fields));
  }

  private static boolean hasCoarseTimes(StructField field) {
    return NestedTypes.of(field.dataType()) instanceof StructType inner
        ? Stream.of(inner.fields()).anyMatch(ParquetEncodings::hasCoarseTimes)
        : nanosPerUnit(field) > 1;
  }

  private static long nanosPerUnit(StructField field) {
    return field.metadata().contains(NANOS_PER_UNIT) ? field.metadata().getLong(NANOS_PER_UNIT) : 1;
  }
}

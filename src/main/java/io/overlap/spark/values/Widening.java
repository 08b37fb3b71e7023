package io.overlap.spark.values;

import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/**
 * Which types hold the values of others without loss. Spark's own coercion rounds: it takes a long
 * for a float, and cuts a decimal to 38 digits.
 */
public final class Widening {
  private static final List<DataType> INTEGERS =
      List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);
  private static final List<Integer> INTEGER_DIGITS = List.of(3, 5, 10, 20);
  private static final List<DataType> FLOATING = List.of(DataTypes.FloatType, DataTypes.DoubleType);

  private Widening() {}

  /** The narrowest type that holds every value of both, if they are equal or are numbers. */
  public static Optional<DataType> common(DataType one, DataType other) {
    List<DataType> both = List.of(one, other);
    if (one.equals(other)) {
      return Optional.of(one);
    }
    for (List<DataType> family : List.of(INTEGERS, FLOATING)) {
      if (family.containsAll(both)) {
        return both.stream().max(Comparator.comparing(family::indexOf));
      }
    }
    if (!both.stream().allMatch(type -> type instanceof DecimalType || INTEGERS.contains(type))) {
      return Optional.empty();
    }
    int scale = Math.max(asDecimal(one).scale(), asDecimal(other).scale());
    int precision = scale + Math.max(wholeDigits(one), wholeDigits(other));
    return precision > DecimalType.MAX_PRECISION()
        ? Optional.empty()
        : Optional.of(DataTypes.createDecimalType(precision, scale));
  }

  /** Whether a column of the type {@code to} can store every value of {@code from}. */
  public static boolean holds(DataType to, DataType from) {
    if (!(to instanceof AtomicType)) {
      // Spark would pair the fields of structs by position.
      return DataType.equalsIgnoreCaseAndNullability(from, to);
    }
    return Cast.canUpCast(from, to)
        && Cast.canANSIStoreAssign(from, to)
        && (FLOATING.contains(from) || !FLOATING.contains(to));
  }

  /** An integer or a decimal, as a row holds it, in a {@link #common} type. */
  public static Object widen(Object value, DataType to) {
    if (to instanceof DecimalType decimal) {
      BigDecimal exact =
          value instanceof Decimal own
              ? own.toJavaBigDecimal()
              : BigDecimal.valueOf(((Number) value).longValue());
      return Decimal.apply(exact, decimal.precision(), decimal.scale());
    }
    var integer = (Number) value;
    if (to.equals(DataTypes.LongType)) {
      return integer.longValue();
    }
    return to.equals(DataTypes.IntegerType)
        ? (Object) integer.intValue()
        : (Object) integer.shortValue();
  }

  private static int wholeDigits(DataType number) {
    return asDecimal(number).precision() - asDecimal(number).scale();
  }

  private static DecimalType asDecimal(DataType number) {
    return number instanceof DecimalType decimal
        ? decimal
        : DataTypes.createDecimalType(INTEGER_DIGITS.get(INTEGERS.indexOf(number)), 0);
  }
}

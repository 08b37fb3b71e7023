package io.overlap.job.diff;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.overlap.spark.rows.RowConversion;
import io.overlap.spark.rows.RowConversion.Change;
import io.overlap.spark.rows.TextType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * One text for each value, for a column whose type differs between the tables. Text that spells a
 * value of the other table's type gets that value's text. Nothing is rounded, so different values
 * never get the same.
 */
final class ValueTexts {
  // A leading zero or plus would be lost as a number, so such text stays as it is.
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d{0,400})(\\.\\d{1,400})?([eE][-+]?\\d{1,3})?");
  private static final Pattern TIME =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[T ]([\\d:.]+)(Z|[-+][\\d:]+)?");

  private ValueTexts() {}

  static boolean exists(DataType type) {
    return type instanceof StringType
        || type instanceof NumericType
        || type instanceof BooleanType
        || type instanceof DateType
        || isTimestamp(type)
        || type instanceof BinaryType;
  }

  /** The field's type, or a timestamp for one in nanoseconds, which rows hold as text. */
  static DataType typeOf(StructField field) {
    boolean isNanos =
        field.dataType() instanceof StringType
            && TextType.of(field.metadata()).filter(type -> type != TextType.UUID).isPresent();
    return isNanos ? DataTypes.TimestampType : field.dataType();
  }

  /**
   * From values of the type {@code own} to their text, where the other table has the type {@code
   * other}.
   */
  static Change of(DataType own, DataType other) {
    if (own instanceof StringType && other instanceof StringType) {
      return RowConversion.NONE;
    }
    return value -> {
      if (value instanceof UTF8String text) {
        String spelled = text.toString();
        String plain = respelled(spelled, other);
        return plain.equals(spelled) ? text : UTF8String.fromString(plain);
      }
      return UTF8String.fromString(text(value, own));
    };
  }

  private static String text(Object value, DataType type) {
    if (type instanceof DateType) {
      return LocalDate.ofEpochDay((Integer) value).toString();
    } else if (isTimestamp(type)) {
      return DateTimeUtils.microsToInstant((Long) value).toString();
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal().stripTrailingZeros().toPlainString();
    } else if (value instanceof Double number) {
      // Unlike Java 17's, this text is always the shortest.
      return respelled(NumberOutput.toString(number, true), type);
    } else if (value instanceof Float number) {
      return respelled(NumberOutput.toString(number, true), type);
    }
    return value.toString();
  }

  private static String respelled(String text, DataType type) {
    if (type instanceof NumericType && NUMBER.matcher(text).matches()) {
      return new BigDecimal(text).stripTrailingZeros().toPlainString();
    }
    if (type instanceof DoubleType || type instanceof FloatType) {
      return switch (text.toLowerCase(Locale.ROOT)) {
        case "nan" -> "NaN";
        case "inf", "infinity" -> "Infinity";
        case "-inf", "-infinity" -> "-Infinity";
        default -> text;
      };
    }
    if (type instanceof BooleanType
        && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))) {
      return text.toLowerCase(Locale.ROOT);
    }
    return isTimestamp(type) ? instant(text) : text;
  }

  private static String instant(String text) {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      return text;
    }
    try {
      ZoneOffset offset = time.group(3) == null ? ZoneOffset.UTC : ZoneOffset.of(time.group(3));
      return LocalDateTime.parse(time.group(1) + "T" + time.group(2)).toInstant(offset).toString();
    } catch (DateTimeException noTime) {
      return text;
    }
  }

  private static boolean isTimestamp(DataType type) {
    return type instanceof TimestampType || type instanceof TimestampNTZType;
  }
}

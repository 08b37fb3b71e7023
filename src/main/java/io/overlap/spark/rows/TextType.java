package io.overlap.spark.rows;

import static org.apache.spark.sql.functions.udf;

import io.overlap.model.UsageException;
import io.overlap.spark.values.ValueText;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The types of Parquet that Spark lacks. Rows hold such a value as its text form, and the metadata
 * of its field names the type, so that it can be written as that type again.
 */
public enum TextType {
  UUID(DataTypes.BinaryType),
  /** An instant in nanoseconds. */
  NANOS(DataTypes.LongType),
  /** A time in nanoseconds without a zone, which is taken to be UTC. */
  NANOS_NTZ(DataTypes.LongType),
  /**
   * A time of day, stored as nanoseconds since midnight. Its text is {@code HH:mm:ss} with 0, 3, 6
   * or 9 digits of fraction.
   */
  TIME(DataTypes.LongType);

  private static final String KEY = "overlap.type";
  // PostgreSQL's times include it, and java.time's do not.
  private static final String END_OF_DAY = "24:00:00";
  private static final long DAY_NANOS = Duration.ofDays(1).toNanos();

  @SuppressWarnings("ImmutableEnumChecker") // Spark's types are immutable.
  private final DataType stored;

  TextType(DataType stored) {
    this.stored = stored;
  }

  /** The type of the field's values or, if it is an array or a map, of the values in it. */
  public static Optional<TextType> of(Metadata field) {
    return field.contains(KEY) ? Optional.of(valueOf(field.getString(KEY))) : Optional.empty();
  }

  public Metadata metadata() {
    return new MetadataBuilder().putString(KEY, name()).build();
  }

  /** The type as which Spark reads and writes the stored values. */
  public DataType stored() {
    return stored;
  }

  /** From stored values to text. */
  public Column decode(Column value) {
    UDF1<@Nullable Object, @Nullable String> decode = one -> one == null ? null : text(one);
    return udf(decode, DataTypes.StringType).apply(value);
  }

  /** From text to stored values. */
  public Column encode(Column text) {
    UDF1<@Nullable String, @Nullable Object> encode = one -> one == null ? null : value(one);
    return udf(encode, stored).apply(text);
  }

  private String text(Object value) {
    return switch (this) {
      case UUID -> {
        ByteBuffer bytes = ByteBuffer.wrap((byte[]) value);
        yield new java.util.UUID(bytes.getLong(), bytes.getLong()).toString();
      }
      case NANOS, NANOS_NTZ -> Instant.EPOCH.plusNanos((Long) value).toString();
      case TIME -> timeText((Long) value);
    };
  }

  private static String timeText(long nanos) {
    if (nanos < 0 || nanos > DAY_NANOS) {
      throw new UsageException(
          "a TIME column holds %s, which is no time of day. Write the column again as text."
              .formatted(Duration.ofNanos(nanos)));
    }
    if (nanos == DAY_NANOS) {
      return END_OF_DAY;
    }
    return ValueText.string(LocalTime.ofNanoOfDay(nanos));
  }

  private Object value(String text) {
    return switch (this) {
      case UUID -> HexFormat.of().parseHex(text.replace("-", ""));
      case NANOS, NANOS_NTZ -> Duration.between(Instant.EPOCH, Instant.parse(text)).toNanos();
      case TIME -> text.equals(END_OF_DAY) ? DAY_NANOS : LocalTime.parse(text).toNanoOfDay();
    };
  }
}

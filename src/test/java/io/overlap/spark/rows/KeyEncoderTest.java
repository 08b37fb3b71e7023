package io.overlap.spark.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.ByteType;
import static org.apache.spark.sql.types.DataTypes.DateType;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.ShortType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampNTZType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;
import static org.apache.spark.sql.types.DataTypes.createDecimalType;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.Normalization;
import io.overlap.model.UsageException;
import io.overlap.model.internal.KeySchema;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class KeyEncoderTest {
  static Stream<Arguments> textForms() {
    return Stream.of(
        arguments(StringType, " é\0 ", " é\0 "),
        arguments(ByteType, (byte) -5, "-5"),
        arguments(ShortType, (short) 5, "5"),
        arguments(IntegerType, 5, "5"),
        arguments(LongType, Long.MIN_VALUE, "-9223372036854775808"),
        arguments(BooleanType, true, "true"),
        arguments(createDecimalType(9, 2), new BigDecimal("500.00"), "500"),
        arguments(createDecimalType(9, 2), new BigDecimal("0.00"), "0"),
        arguments(createDecimalType(38, 10), new BigDecimal("-0.00000005"), "-0.00000005"),
        arguments(DateType, LocalDate.of(1500, 3, 1), "1500-03-01"),
        arguments(DateType, java.sql.Date.valueOf("2024-02-29"), "2024-02-29"),
        arguments(
            TimestampType, Instant.parse("1969-12-31T23:59:59.5Z"), "1969-12-31T23:59:59.500Z"),
        arguments(TimestampNTZType, LocalDateTime.of(2024, 1, 2, 3, 4), "2024-01-02T03:04:00Z"),
        arguments(BinaryType, new byte[] {0, -85}, "00ab"));
  }

  @ParameterizedTest
  @MethodSource("textForms")
  void eachTypeHasOneTextFormThatLeadsBack(DataType type, Object value, String text) {
    byte[] key = key(new StructType().add("c", type), "none", value);
    assertThat(new String(key, UTF_8)).isEqualTo(text);

    var schema = KeySchema.of(List.of(KeyTypes.column("c", type)));
    assertThat(KeyTypes.sparkSchema(schema)).isEqualTo(new StructType().add("c", type));
    assertThat(KeyDecoder.row(schema, key, 0, key.length).get(0, type))
        .isEqualTo(CatalystTypeConverters.createToCatalystConverter(type).apply(value));
  }

  @Test
  void partsAreNormalizedAloneAndNeverRunTogether() {
    var pair = new StructType().add("a", StringType).add("b", StringType);
    assertThat(key(pair, "trim,lower", "A ", " B")).containsExactly('a', 0, 'b');
    assertThat(key(pair, "none", "a\0", "b")).isNotEqualTo(key(pair, "none", "a", "\0b"));
    assertThat(key(pair, "md5", null, "x")).isEqualTo(key(pair, "md5", "", "x"));
    assertThat(key(pair, "trim", null, " ")).isEmpty();
  }

  @Test
  void inputsKeepTheTypeThatTheyAgreeOn() {
    assertThat(common(IntegerType, LongType)).isEqualTo("[a long]");
    assertThat(common(DateType, DateType)).isEqualTo("[a date]");
    assertThat(common(LongType, StringType)).isEqualTo("[a string]");
    assertThat(common(createDecimalType(9, 2), createDecimalType(9, 3))).isEqualTo("[a string]");
  }

  @Test
  void floatingPointAndNestedColumnsAreRefusedWithTheWayOut() {
    assertThatThrownBy(() -> KeyTypes.column("price", DoubleType))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("--key-expr 'cast(price as decimal(18,4))'");
    assertThatThrownBy(() -> KeyTypes.column("user", new StructType().add("id", LongType)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("--key user.id");
  }

  private static String common(DataType left, DataType right) {
    return KeySchema.common(
            List.of(
                KeySchema.of(List.of(KeyTypes.column("a", left))),
                KeySchema.of(List.of(KeyTypes.column("b", right)))))
        .toString();
  }

  private static byte[] key(StructType schema, String steps, Object... values) {
    var columns = Stream.of(schema.fields()).map(each -> KeyTypes.column(each.name(), each));
    int[] ordinals = IntStream.range(0, values.length).toArray();
    Object row =
        CatalystTypeConverters.createToCatalystConverter(schema).apply(RowFactory.create(values));
    var key = new KeyBuffer();
    new KeyEncoder(KeySchema.of(columns.toList()), ordinals, Normalization.parse(steps))
        .append((InternalRow) row, key);
    return key.toByteArray();
  }
}

package io.overlap.testing;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Seeded values of every type, as a {@link Row} holds them, with many that are hard to spell. */
public record RandomValues(Random random) {
  public static final List<DataType> SCALARS =
      Stream.of(
              "boolean",
              "tinyint",
              "smallint",
              "int",
              "bigint",
              "float",
              "double",
              "decimal(9,2)",
              "decimal(38,18)",
              "string",
              "binary",
              "date",
              "timestamp",
              "timestamp_ntz",
              "interval day to second",
              "interval year to month")
          .map(DataType::fromDDL)
          .toList();

  // ORC cannot be written with dates there.
  private static final List<DataType> MAP_KEYS =
      SCALARS.stream().filter(type -> !type.equals(DataTypes.DateType)).toList();
  private static final List<String> STRINGS =
      List.of(
          "",
          " ",
          "a",
          "A",
          "5",
          "5.0",
          "007",
          "true",
          "null",
          "NULL",
          "\\N",
          "NaN",
          "\"5\"",
          "{}",
          "[1]",
          "a,b",
          "a\nb",
          "\\",
          "\"",
          "é",
          "e\u0301",
          "😀",
          "2026-01-02",
          "\t",
          "\u0000");
  private static final List<Double> DOUBLES =
      List.of(
          0.0,
          -0.0,
          0.1,
          Double.parseDouble("2e23"),
          Double.MIN_VALUE * 2024,
          5.0,
          1e300,
          0x1p53,
          Double.NaN,
          1 / 0.0,
          -1 / 0.0,
          2.0e-3);

  /** An array, a map or a struct, up to {@code depth} deep. */
  public DataType nestedType(int depth) {
    if (depth == 0) {
      return pick(SCALARS);
    }
    DataType inner = nestedType(random.nextInt(depth));
    return switch (random.nextInt(3)) {
      case 0 -> DataTypes.createArrayType(inner);
      case 1 -> DataTypes.createMapType(pick(MAP_KEYS), inner);
      default -> new StructType().add("b", inner).add("a", pick(SCALARS));
    };
  }

  public Object value(DataType type) {
    return random.nextInt(8) == 0 ? null : present(type);
  }

  /** A value that differs from {@code value} in one place. */
  public Object changed(Object value, DataType type) {
    if (value == null || random.nextInt(8) == 0) {
      return value == null ? present(type) : null;
    }
    if (value instanceof Row row) {
      Object[] fields = {row.get(0), row.get(1)};
      int at = random.nextInt(2);
      fields[at] = changed(fields[at], ((StructType) type).fields()[at].dataType());
      return RowFactory.create(fields);
    }
    if (value instanceof List<?> list) {
      List<Object> copy = new ArrayList<>(list);
      DataType element = ((ArrayType) type).elementType();
      int at = random.nextInt(copy.size() + 1);
      if (at == copy.size()) {
        copy.add(value(element));
      } else {
        copy.set(at, changed(copy.get(at), element));
      }
      return copy;
    }
    if (value instanceof Map<?, ?> map) {
      if (map.isEmpty()) {
        return null;
      }
      Map<Object, Object> copy = new LinkedHashMap<>(map);
      Object key = pick(List.copyOf(map.keySet()));
      copy.put(key, changed(map.get(key), ((MapType) type).valueType()));
      return copy;
    }
    Object neighbour =
        value instanceof Double number
            ? (Object) Math.nextUp(number)
            : value instanceof Float number ? (Object) Math.nextUp(number) : present(type);
    return isSame(neighbour, value) ? changed(value, type) : neighbour;
  }

  private static boolean isSame(Object one, Object other) {
    return Objects.deepEquals(one, other)
        || ((one instanceof Double || one instanceof Float)
            && ((Number) one).doubleValue() == ((Number) other).doubleValue());
  }

  private Object present(DataType type) {
    if (type instanceof StructType struct) {
      return RowFactory.create(
          Arrays.stream(struct.fields()).map(field -> value(field.dataType())).toArray());
    }
    if (type instanceof ArrayType array) {
      return Stream.generate(() -> value(array.elementType())).limit(random.nextInt(3)).toList();
    }
    if (type instanceof MapType map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (int left = random.nextInt(3); left > 0; left--) {
        Object key = present(map.keyType());
        if (entries.keySet().stream().noneMatch(one -> isSame(one, key))) {
          entries.put(key, value(map.valueType()));
        }
      }
      return entries;
    }
    return scalar(type, random.nextLong() >> random.nextInt(64));
  }

  private Object scalar(DataType type, long number) {
    if (type instanceof DecimalType decimal) {
      return new BigDecimal(
          new BigInteger(random.nextInt(3 * decimal.precision()), random), decimal.scale());
    }
    Instant time =
        Instant.ofEpochSecond(
            Math.floorMod(number, 4_000_000_000L), 1000 * pick(List.of(0, 500_000, 123_456)));
    double floating =
        random.nextBoolean() ? pick(DOUBLES) : Double.longBitsToDouble(random.nextLong());
    return switch (type.simpleString()) {
      case "boolean" -> random.nextBoolean();
      case "tinyint" -> (byte) number;
      case "smallint" -> (short) number;
      case "int" -> (int) number;
      case "bigint" -> number;
      case "float" -> random.nextBoolean() ? (float) floating : random.nextFloat() * number;
      case "double" -> floating;
      case "string" -> pick(STRINGS);
      case "binary" -> bytes();
      case "date" -> LocalDate.ofEpochDay(number % 100_000);
      case "timestamp" -> time;
      case "timestamp_ntz" -> LocalDateTime.ofInstant(time, ZoneOffset.UTC);
      case "interval day to second" -> Duration.ofMillis(number % 1_000_000_000);
      default -> Period.ofMonths((int) (number % 1000));
    };
  }

  private byte[] bytes() {
    byte[] bytes = new byte[random.nextInt(5)];
    if (random.nextBoolean()) {
      random.nextBytes(bytes);
    }
    return bytes;
  }

  private <T> T pick(List<T> some) {
    return some.get(random.nextInt(some.size()));
  }
}

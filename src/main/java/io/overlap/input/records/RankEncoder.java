package io.overlap.input.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.records.RankKinds.Kind;
import io.overlap.kernel.keys.Decimals;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.PlainTimes;
import io.overlap.kernel.keys.Ranks;
import io.overlap.kernel.keys.Ranks.Tag;
import io.overlap.kernel.keys.Words;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.rows.SliceRow;
import io.overlap.spark.rows.TextForms;
import io.overlap.spark.values.TextReading;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/** Makes the {@linkplain Ranks rank} of each row from its values of {@code --order-by}. */
final class RankEncoder {
  private final Rule rule;
  private final int[] ordinals;
  private final Writer[] writers;
  private final KeyBuffer text = new KeyBuffer();
  private int values;
  private @Nullable String problem;

  /** Where the values are in the rows of one {@code input}. It is shipped to tasks. */
  record Rule(String input, List<Integer> ordinals, List<DataType> types, RankKinds kinds)
      implements Serializable {
    /** Refuses a type that has no order. */
    static Rule of(Query query, Ranking ranking, RecordScan scan) {
      List<Integer> ordinals =
          ranking.places().stream().map(scan.projection().keyOrdinals()::get).toList();
      List<DataType> types =
          ordinals.stream().map(at -> scan.schema().fields()[at].dataType()).toList();
      return new RankEncoder(new Rule(query.input().location(), ordinals, types, ranking.kinds()))
          .rule;
    }
  }

  /** Appends the rank of a field that is not null. */
  private interface Writer {
    void append(SpecializedGetters row, int at, KeyBuffer out);
  }

  RankEncoder(Rule rule) {
    this.rule = rule;
    ordinals = rule.ordinals.stream().mapToInt(Integer::intValue).toArray();
    writers = rule.types.stream().map(this::writer).toArray(Writer[]::new);
  }

  /**
   * Appends the rank of {@code row} to its key, and then the rank's length, for {@link #detach}.
   * Returns what is wrong with the row, or null.
   */
  @Nullable String append(InternalRow row, KeyBuffer key) {
    problem = null;
    int start = key.length();
    for (int i = 0; i < writers.length; i++) {
      append(writers[i], row, ordinals[i], key);
    }
    int end = key.extend(Integer.BYTES);
    Words.putInt(key.bytes(), end, end - start);
    return end - start > Ranks.MAX_BYTES
        ? "the value of --order-by takes more than %s. Order by a part of it"
            .formatted(Sizes.format(Ranks.MAX_BYTES))
        : problem;
  }

  /** Turns what was appended to each key into its rank. A missing key gets an empty one. */
  static void detach(KeyBatch keys) {
    for (int i = 0; i < keys.size(); i++) {
      int length = 0;
      if (keys.length(i) > 0) {
        length = Words.getInt(keys.bytes(), keys.offset(i) + keys.length(i) - Integer.BYTES);
        keys.shorten(i, length + Integer.BYTES);
      }
      keys.setRank(i, keys.offset(i) + keys.length(i), length);
    }
  }

  private static void append(Writer writer, SpecializedGetters row, int at, KeyBuffer out) {
    if (row.isNullAt(at)) {
      Ranks.append(Tag.NULL, out);
    } else {
      writer.append(row, at, out);
    }
  }

  private Writer writer(DataType type) {
    if (type instanceof StructType struct) {
      Writer[] fields =
          Stream.of(struct.fields()).map(field -> writer(field.dataType())).toArray(Writer[]::new);
      return (row, at, out) -> {
        InternalRow inner = row.getStruct(at, fields.length);
        Ranks.append(Tag.PRESENT, out);
        for (int i = 0; i < fields.length; i++) {
          append(fields[i], inner, i, out);
        }
      };
    }
    if (type instanceof ArrayType array) {
      Writer element = writer(array.elementType());
      return (row, at, out) -> {
        ArrayData elements = row.getArray(at);
        for (int i = 0; i < elements.numElements(); i++) {
          Ranks.append(Tag.PRESENT, out);
          append(element, elements, i, out);
        }
        Ranks.append(Tag.END, out);
      };
    }
    return new Value(values++).writer(type);
  }

  /** One value that is not nested, which must be of one kind in all rows. */
  private final class Value {
    private final int index;
    private @Nullable Kind latest;

    Value(int index) {
      this.index = index;
    }

    Writer writer(DataType type) {
      if (type instanceof StringType) {
        return this::text;
      }
      if (type instanceof DecimalType decimal) {
        int precision = decimal.precision();
        int scale = decimal.scale();
        return (row, at, out) -> number(row.getDecimal(at, precision, scale).toString(), out);
      }
      String name =
          type instanceof DayTimeIntervalType
              ? "long"
              : type instanceof YearMonthIntervalType ? "integer" : type.typeName();
      return switch (name.split("\\(", -1)[0]) {
        case "byte" -> (row, at, out) -> integer(row.getByte(at), out);
        case "short" -> (row, at, out) -> integer(row.getShort(at), out);
        case "integer" -> (row, at, out) -> integer(row.getInt(at), out);
        case "long", "time" -> (row, at, out) -> integer(row.getLong(at), out);
        case "float" -> (row, at, out) -> number(Float.toString(row.getFloat(at)), out);
        case "double" -> (row, at, out) -> number(Double.toString(row.getDouble(at)), out);
        case "date" ->
            (row, at, out) ->
                time(
                    LocalDate.ofEpochDay(row.getInt(at)).atStartOfDay().toInstant(ZoneOffset.UTC),
                    out);
        case "timestamp", "timestamp_ntz" ->
            (row, at, out) -> time(DateTimeUtils.microsToInstant(row.getLong(at)), out);
        case "boolean" -> (row, at, out) -> truth(row.getBoolean(at), out);
        case "binary" -> (row, at, out) -> binary(row.getBinary(at), out);
        case "void" -> (row, at, out) -> Ranks.append(Tag.NULL, out);
        default ->
            throw new UsageException(
                "--order-by cannot order the type %s in %s. Choose a part of it, or cast it in SQL."
                    .formatted(type.simpleString(), rule.input));
      };
    }

    private void integer(long value, KeyBuffer out) {
      text.truncate(0);
      text.extend(Decimals.MAX_BYTES);
      text.truncate(Decimals.format(value, text.bytes(), 0));
      Ranks.appendNumber(text.bytes(), 0, text.length(), out);
      noteText(Kind.NUMBER);
    }

    // Java prints a float or a double with enough digits to tell it from its neighbours, so the
    // printed numbers are in the same order.
    private void number(String printed, KeyBuffer out) {
      text.truncate(0);
      text.append(printed);
      switch (printed) {
        case "-Infinity" -> Ranks.append(Tag.NEGATIVE_INFINITY, out);
        case "Infinity" -> Ranks.append(Tag.POSITIVE_INFINITY, out);
        case "NaN" -> Ranks.append(Tag.NAN, out);
        default -> Ranks.appendNumber(text.bytes(), 0, text.length(), out);
      }
      noteText(Kind.NUMBER);
    }

    private void time(Instant time, KeyBuffer out) {
      Ranks.appendTime(time.getEpochSecond(), time.getNano(), out);
      if (latest != Kind.TIME) {
        note(Kind.TIME, time.toString());
      }
    }

    private void truth(boolean value, KeyBuffer out) {
      Ranks.append(value ? Tag.TRUE : Tag.FALSE, out);
      if (latest != Kind.BOOLEAN) {
        note(Kind.BOOLEAN, Boolean.toString(value));
      }
    }

    private void binary(byte[] value, KeyBuffer out) {
      Ranks.appendBinary(value, out);
      if (latest != Kind.BINARY) {
        note(Kind.BINARY, HexFormat.of().formatHex(value));
      }
    }

    private void text(SpecializedGetters row, int at, KeyBuffer out) {
      text.truncate(0);
      if (row instanceof InternalRow fields) {
        SliceRow.appendText(fields, at, text);
      } else {
        TextForms.appendString(row.getUTF8String(at), text);
      }
      byte[] bytes = text.bytes();
      int start = 0;
      int end = text.length();
      while (start < end && isBlank(bytes[start])) {
        start++;
      }
      while (start < end && isBlank(bytes[end - 1])) {
        end--;
      }
      if (start == end) {
        Ranks.append(Tag.NULL, out);
      } else if (PlainTimes.appendRank(bytes, start, end, out)) {
        noteText(Kind.TIME);
      } else if (Ranks.appendNumber(bytes, start, end, out)) {
        noteText(Kind.NUMBER);
      } else {
        otherText(new String(bytes, start, end - start, UTF_8), out);
      }
    }

    private void otherText(String value, KeyBuffer out) {
      Instant instant = TextReading.instant(value);
      LocalTime timeOfDay = instant == null ? TextReading.timeOfDay(value) : null;
      if (instant != null) {
        time(instant, out);
      } else if (timeOfDay != null) {
        Instant onFirstDay = timeOfDay.atDate(LocalDate.EPOCH).toInstant(ZoneOffset.UTC);
        Ranks.appendTime(onFirstDay.getEpochSecond(), onFirstDay.getNano(), out);
        noteText(Kind.TIME_OF_DAY);
      } else if (TextReading.nonFinite(value) != null) {
        number(String.valueOf(TextReading.nonFinite(value)), out);
      } else if (value.equals("true") || value.equals("false")) {
        // JSON's booleans are read as this text.
        truth(value.equals("true"), out);
      } else {
        problem =
            ("--order-by cannot order %s, which is neither a number nor an ISO date or time."
                    + " Convert it in SQL, as in --order-by \"to_timestamp(COL, 'dd/MM/yyyy')\","
                    + " order text by its bytes with --order-by 'binary(COL)'")
                .formatted(Printable.excerpt(value));
      }
    }

    private void noteText(Kind kind) {
      if (latest != kind) {
        note(kind, new String(text.toByteArray(), UTF_8));
      }
    }

    private void note(Kind kind, String example) {
      latest = kind;
      rule.kinds.record(index, kind, example, rule.input);
    }
  }

  private static boolean isBlank(byte character) {
    return character == ' ' || character == '\t';
  }
}

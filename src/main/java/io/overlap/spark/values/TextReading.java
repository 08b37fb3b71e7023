package io.overlap.spark.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.overlap.kernel.keys.PlainTimes;
import java.math.BigDecimal;
import java.text.ParsePosition;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.util.StringUtils;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Reads text as a value of a given type, in the spellings that databases and data frames export.
 * Each method gives null for text that is no such value. Nothing is rounded, which is why numbers
 * and times do not go through Spark's casts: those read 1.9 as the integer 1, and drop nanoseconds.
 */
public final class TextReading {
  // Beyond this many digits, or this exponent, arithmetic on a number would be too slow.
  private static final int MAX_DIGITS = 1000;
  private static final int YEAR_DIGITS = 4;
  private static final int UUID_DIGITS = 32;

  private static final DateTimeFormatter TIME =
      strict(
          new DateTimeFormatterBuilder()
              .append(DateTimeFormatter.ISO_LOCAL_TIME)
              .optionalStart()
              .appendPattern("[ ]")
              // Leniently, this is any offset, with or without colons.
              .parseLenient()
              .appendOffset("+HH", "Z")
              .parseStrict()
              .optionalEnd()
              .appendPattern("[ VV]['['VV']']"));
  private static final DateTimeFormatter DATE_AND_TIME =
      strict(
          new DateTimeFormatterBuilder()
              .parseCaseInsensitive()
              .parseLenient()
              .appendValue(ChronoField.YEAR, YEAR_DIGITS, 9, SignStyle.NORMAL)
              .parseStrict()
              .appendPattern("-MM-dd")
              .optionalStart()
              .appendPattern("['T'][ ]")
              .append(TIME));

  private TextReading() {}

  /**
   * The number in {@code text}. {@code 007} and {@code +5} give null, since reading them as numbers
   * would lose the zeros or the plus.
   */
  public static @Nullable BigDecimal number(String text) {
    int first = text.startsWith("-") ? 1 : 0;
    if (text.length() <= first
        || text.length() > MAX_DIGITS
        || !text.chars().allMatch(one -> (one >= '0' && one <= '9') || ".-+eE".indexOf(one) >= 0)
        || text.charAt(first) == '+'
        || (text.charAt(first) == '0'
            && text.length() > first + 1
            && Character.isDigit(text.charAt(first + 1)))) {
      return null;
    }
    try {
      var number = new BigDecimal(text);
      return Math.abs((long) number.scale()) > MAX_DIGITS ? null : number;
    } catch (NumberFormatException notANumber) {
      return null;
    }
  }

  /** NaN or an infinity. */
  public static @Nullable Double nonFinite(String text) {
    return (Double) Cast.processFloatingPointSpecialLiterals(text, false);
  }

  /**
   * The words of Spark's cast: {@code true}, {@code t}, {@code yes}, {@code y} and {@code 1}, and
   * their opposites. MySQL exports a {@code BIT(1)} as a byte.
   */
  public static @Nullable Boolean truth(String text) {
    if (text.length() == 1 && text.charAt(0) <= 1) {
      return text.charAt(0) == 1;
    }
    UTF8String word = UTF8String.fromString(text);
    if (StringUtils.isTrueString(word)) {
      return true;
    }
    return StringUtils.isFalseString(word) ? false : null;
  }

  /**
   * An ISO date, with or without a time after {@code T} or a blank, and an offset or a zone. A date
   * is its midnight, and a time with no zone is in UTC.
   */
  public static @Nullable Instant instant(String text) {
    Instant usual = PlainTimes.instant(text.getBytes(ISO_8859_1));
    if (usual != null) {
      return usual;
    }
    // A year of fewer than four digits may really be the day, as in 17-03-24, so it is not parsed.
    TemporalAccessor parsed =
        text.indexOf('-', 1) < YEAR_DIGITS ? null : parse(DATE_AND_TIME, text);
    LocalDate day = parsed == null ? null : parsed.query(TemporalQueries.localDate());
    return parsed == null || day == null ? null : on(day, parsed);
  }

  /** An {@link #instant} at midnight in UTC, or a year, which JDBC gives as its 1 January. */
  public static @Nullable LocalDate date(String text) {
    Instant instant = instant(text.length() == YEAR_DIGITS ? text + "-01-01" : text);
    LocalDateTime time = instant == null ? null : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    return time != null && time.toLocalTime().equals(LocalTime.MIDNIGHT)
        ? time.toLocalDate()
        : null;
  }

  /** A time of day as an instant on 1 January 1970, which is how Spark's JDBC reader gives one. */
  public static @Nullable Instant timeAtEpoch(String text) {
    TemporalAccessor parsed = parse(TIME, text);
    return parsed == null ? null : on(LocalDate.EPOCH, parsed);
  }

  /** A time of day with no zone. */
  public static @Nullable LocalTime timeOfDay(String text) {
    TemporalAccessor parsed = parse(TIME, text);
    return parsed == null || parsed.query(TemporalQueries.zone()) != null
        ? null
        : parsed.query(TemporalQueries.localTime());
  }

  /** 32 hex digits in any letter case, with or without dashes. */
  public static @Nullable UUID uuid(String text) {
    String digits = text.replace("-", "");
    return digits.length() == UUID_DIGITS && digits.chars().allMatch(HexFormat::isHexDigit)
        ? new UUID(
            HexFormat.fromHexDigitsToLong(digits, 0, UUID_DIGITS / 2),
            HexFormat.fromHexDigitsToLong(digits, UUID_DIGITS / 2, UUID_DIGITS))
        : null;
  }

  /** Hex digits: bare, after {@code \x} or {@code 0x}, or as Spark's {@code [00 FF]}. */
  public static byte @Nullable [] hex(String text) {
    String digits = text;
    if (text.startsWith("\\x") || text.startsWith("0x")) {
      digits = text.substring(2);
    } else if (text.startsWith("[") && text.endsWith("]")) {
      digits = text.substring(1, text.length() - 1).replace(" ", "");
    }
    return digits.length() % 2 == 0 && digits.chars().allMatch(HexFormat::isHexDigit)
        ? HexFormat.of().parseHex(digits)
        : null;
  }

  /** Base64 with its padding. */
  public static byte @Nullable [] base64(String text) {
    try {
      byte[] bytes = Base64.getDecoder().decode(text);
      return Base64.getEncoder().encodeToString(bytes).equals(text) ? bytes : null;
    } catch (IllegalArgumentException notBase64) {
      return null;
    }
  }

  private static Instant on(LocalDate day, TemporalAccessor parsed) {
    LocalTime time = parsed.query(TemporalQueries.localTime());
    ZoneId zone = parsed.query(TemporalQueries.offset());
    zone = zone == null ? parsed.query(TemporalQueries.zone()) : zone;
    return ZonedDateTime.of(
            day,
            Objects.requireNonNullElse(time, LocalTime.MIDNIGHT),
            Objects.requireNonNullElse(zone, ZoneOffset.UTC))
        .toInstant();
  }

  private static @Nullable TemporalAccessor parse(DateTimeFormatter format, String text) {
    var position = new ParsePosition(0);
    Object parsed = format.toFormat().parseObject(text, position);
    return position.getIndex() == text.length() ? (TemporalAccessor) parsed : null;
  }

  private static DateTimeFormatter strict(DateTimeFormatterBuilder format) {
    return format.toFormatter(Locale.ROOT).withResolverStyle(ResolverStyle.STRICT);
  }
}

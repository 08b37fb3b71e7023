package io.overlap.kernel.keys;

import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import org.jspecify.annotations.Nullable;

/**
 * Reads the usual spellings of a time straight from their bytes, without the objects that a {@code
 * DateTimeFormatter} makes for each. It only accepts: any other text is left to the general reader.
 */
public final class PlainTimes {
  private static final int DATE_BYTES = "2024-03-17".length();
  private static final int DATE_AND_TIME_BYTES = "2024-03-17T09:41:05".length();
  private static final int NANOS_OF_FIRST_DIGIT = 100_000_000;
  private static final int MAX_OFFSET_HOURS = 17;

  // Stands for an invalid field. It is so low that any sum that includes it is far below every
  // valid time.
  private static final long INVALID = -1L << 44;

  private PlainTimes() {}

  /**
   * Appends the {@linkplain Ranks#appendTime rank} of {@code 2024-03-17}, or of {@code
   * 2024-03-17T09:41:05} with any fraction and {@code Z}, {@code +01} or {@code +01:00}. Returns
   * false for other text.
   */
  public static boolean appendRank(byte[] text, int start, int end, KeyBuffer out) {
    return read(text, start, end, out, Ranks::appendTime);
  }

  /** The time in {@code text}, or null if it is not spelled as {@link #appendRank} accepts. */
  public static @Nullable Instant instant(byte[] text) {
    var time = new Instant[1];
    read(
        text,
        0,
        text.length,
        time,
        (seconds, nanos, into) -> into[0] = Instant.ofEpochSecond(seconds, nanos));
    return time[0];
  }

  private interface Receiver<T> {
    void accept(long seconds, int nanos, T into);
  }

  private static <T> boolean read(byte[] text, int start, int end, T into, Receiver<T> receiver) {
    int length = end - start;
    if ((length != DATE_BYTES && length < DATE_AND_TIME_BYTES) || text[start + 4] != '-') {
      return false;
    }
    long seconds = secondsOfDate(text, start);
    int nanos = 0;
    if (length > DATE_BYTES) {
      seconds += secondsOfTime(text, start + DATE_BYTES);
      int at = start + DATE_AND_TIME_BYTES;
      if (at + 1 < end && text[at] == '.' && digit(text[at + 1]) >= 0) {
        at++;
        for (int unit = NANOS_OF_FIRST_DIGIT; unit > 0 && at < end && digit(text[at]) >= 0; at++) {
          nanos += unit * (text[at] - '0');
          unit /= 10;
        }
      }
      seconds += secondsToUtc(text, at, end);
    }
    if (seconds < INVALID / 2) {
      return false;
    }
    receiver.accept(seconds, nanos, into);
    return true;
  }

  private static long secondsOfDate(byte[] text, int at) {
    long year = 100 * pair(text, at, 99) + pair(text, at + 2, 99);
    long month = pair(text, at + 5, 12);
    long day = pair(text, at + 8, 31);
    return year < 0
            || month < 1
            || text[at + 7] != '-'
            || day < 1
            || day > Month.of((int) month).length(Year.isLeap(year))
        ? INVALID
        : 86_400 * LocalDate.of((int) year, (int) month, (int) day).toEpochDay();
  }

  private static long secondsOfTime(byte[] text, int at) {
    return (text[at] == 'T' || text[at] == ' ') && text[at + 3] == ':' && text[at + 6] == ':'
        ? 3600 * pair(text, at + 1, 23) + 60 * pair(text, at + 4, 59) + pair(text, at + 7, 59)
        : INVALID;
  }

  private static long secondsToUtc(byte[] text, int at, int end) {
    int length = end - at;
    if (length == 0 || (length == 1 && text[at] == 'Z')) {
      return 0;
    }
    boolean hasMinutes = length == 6 && text[at + 3] == ':';
    if ((length != 3 && !hasMinutes) || (text[at] != '+' && text[at] != '-')) {
      return INVALID;
    }
    long offset =
        3600 * pair(text, at + 1, MAX_OFFSET_HOURS)
            + (hasMinutes ? 60 * pair(text, at + 4, 59) : 0);
    return offset >= 0 && text[at] == '+' ? -offset : offset;
  }

  /** The number of two digits, if it is at most {@code most}. */
  private static long pair(byte[] text, int at, int most) {
    long value = 10 * digit(text[at]) + digit(text[at + 1]);
    return value < 0 || value > most ? INVALID : value;
  }

  private static long digit(byte character) {
    return character >= '0' && character <= '9' ? character - '0' : INVALID;
  }
}

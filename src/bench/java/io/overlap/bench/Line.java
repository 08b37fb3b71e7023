package io.overlap.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.generator.Rows;
import io.overlap.generator.Spelling;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One generated row as a line of text, CSV or JSON Lines, in a reused buffer.
 *
 * <p>The columns beside the key follow from the key and the row's number. No value needs quoting or
 * escaping, and no price ends in a zero, so every tool writes a row back with the same bytes.
 */
final class Line {
  static final String CSV_HEADER = "key,id,time,category,price";

  // The text before each of the five values, and after the last.
  private static final byte[][] CSV_PUNCTUATION = utf8("", ",", ",", ",", ",", "");
  private static final byte[][] JSON_PUNCTUATION =
      utf8("{\"key\":\"", "\",\"id\":", ",\"time\":\"", "\",\"category\":\"", "\",\"price\":", "}");
  private static final byte[][] CATEGORIES =
      utf8("books", "games", "garden", "home", "music", "office", "sports", "toys");
  private static final int OTHER_COLUMNS_ROOM_BYTES = 128;

  private final InputFormat format;
  private final Spelling spelling;
  private final byte[] bytes = new byte[Spelling.ROOM_BYTES + OTHER_COLUMNS_ROOM_BYTES];
  private int length;
  private long value;

  private Line(InputFormat format, Spelling spelling) {
    this.format = format;
    this.spelling = spelling;
  }

  /** Passes each line of one of {@code parts} consecutive ranges of the rows to the action. */
  static void forEach(Rows rows, InputFormat format, int part, int parts, Consumer<Line> action) {
    Line line = new Line(format, rows.spelling());
    Rows.Cursor cursor = rows.part(part, parts);
    long row = cursor.row();
    long[] values = new long[1024];
    for (int count = cursor.read(values); count > 0; count = cursor.read(values)) {
      for (int i = 0; i < count; i++) {
        line.set(values[i], row++);
        action.accept(line);
      }
    }
  }

  byte[] bytes() {
    return bytes;
  }

  /** The number of bytes, without a line break. */
  int length() {
    return length;
  }

  /** The generator's number for the key. */
  long value() {
    return value;
  }

  private void set(long keyValue, long row) {
    value = keyValue;
    length = 0;
    switch (format) {
      case CSV -> appendColumns(CSV_PUNCTUATION, row);
      case JSONL -> appendColumns(JSON_PUNCTUATION, row);
      default -> length = spelling.write(value, bytes, 0);
    }
  }

  private void appendColumns(byte[][] punctuation, long row) {
    long noise = (value + row) * 0x9E3779B97F4A7C15L;
    append(punctuation[0]);
    length = spelling.write(value, bytes, length);
    append(punctuation[1]);
    appendNumber(row);
    append(punctuation[2]);
    appendTime((int) (noise >>> 33));
    append(punctuation[3]);
    append(CATEGORIES[(int) (noise >>> 30) & 7]);
    append(punctuation[4]);
    appendNumber((noise >>> 21) & 511);
    appendTwoDigits('.', (int) ((noise >>> 13) & 255) % 10 * 10 + 9);
    append(punctuation[5]);
  }

  /** Such as {@code 2024-03-17T09:41:05}. */
  private void appendTime(int noise) {
    appendNumber(2024);
    appendTwoDigits('-', 1 + noise / (28 * 86_400) % 12);
    appendTwoDigits('-', 1 + noise / 86_400 % 28);
    appendTwoDigits('T', noise / 3600 % 24);
    appendTwoDigits(':', noise / 60 % 60);
    appendTwoDigits(':', noise % 60);
  }

  private void appendTwoDigits(char separator, int number) {
    bytes[length++] = (byte) separator;
    bytes[length++] = (byte) ('0' + number / 10);
    bytes[length++] = (byte) ('0' + number % 10);
  }

  private void appendNumber(long number) {
    if (number >= 10) {
      appendNumber(number / 10);
    }
    bytes[length++] = (byte) ('0' + number % 10);
  }

  private void append(byte[] text) {
    System.arraycopy(text, 0, bytes, length, text.length);
    length += text.length;
  }

  private static byte[][] utf8(String... texts) {
    return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
  }
}

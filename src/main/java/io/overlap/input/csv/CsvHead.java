package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.files.FilePiece;
import io.overlap.input.files.ReadCounts;
import io.overlap.input.text.PieceStream;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Quoting;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.storage.Storage;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;

/** The first lines of a CSV file, as UTF-8: enough to hold any titles, the header and a sample. */
final class CsvHead {
  static final String SEPARATORS = ",;\t|";

  private static final int MAX_LINES = 200;
  private static final int MIN_LINES = 10;
  private static final int USUAL_BYTES = 256 << 10;
  private static final byte[] BOM = "\uFEFF".getBytes(UTF_8);
  // Spreadsheets take the separator from a first line such as this.
  private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=([\\t -!#-~])\"?");

  private final Input input;
  private final KeyBuffer text = new KeyBuffer();
  private final List<Integer> lineStarts = new ArrayList<>();
  private String separators;
  private boolean hasSeparatorLine;
  private boolean isWhole;

  private CsvHead(Input input) {
    this.input = input;
    separators = input.delimiter().map(String::valueOf).orElse(SEPARATORS);
  }

  static CsvHead read(Storage storage, FilePiece piece, Input input, int maxRecordBytes)
      throws IOException {
    var head = new CsvHead(input);
    var stream = new PieceStream(storage, piece.wholeFile(), input.encoding(), new ReadCounts());
    try (var in = new BufferedInputStream(stream)) {
      boolean ended = head.readLines(in, maxRecordBytes + USUAL_BYTES);
      head.isWhole = ended;
      if (!ended && head.lineStarts.isEmpty()) {
        throw new UsageException(
            "%s has no whole record in its first %s. Raise --max-record-size, or check --format."
                .formatted(Storage.display(piece.path()), Sizes.format(maxRecordBytes)));
      }
    }
    return head;
  }

  /** Where each line starts that is neither blank nor passed over. */
  List<Integer> lineStarts() {
    return lineStarts;
  }

  /** Whether the file has no more. */
  boolean isWhole() {
    return isWhole;
  }

  /** The characters that may be between the cells. */
  String separators() {
    return separators;
  }

  byte[] bytes() {
    return text.toByteArray();
  }

  /** Whether a CR comes before the first LF. */
  boolean hasCrLf() {
    int lineFeed = ArrayUtils.indexOf(bytes(), (byte) '\n');
    return lineFeed > 0 && !isLoneLineFeed(lineFeed);
  }

  /** The line that starts at {@code start}, without its end. */
  String line(int start) {
    int end = start;
    while (end < text.length() && !CsvDialect.isLineEnd(text.bytes()[end])) {
      end++;
    }
    return new String(text.bytes(), start, end - start, UTF_8);
  }

  /** The blank lines before the line at {@code start}, other than those that the user skips. */
  long blankLinesBefore(int start) {
    int passedOver = Math.max(input.skipLines(), hasSeparatorLine ? 1 : 0);
    return linesBefore(start) - passedOver - lineStarts.indexOf(start);
  }

  int charactersBefore(int offset) {
    return (int) IntStream.range(0, offset).filter(at -> (text.bytes()[at] & 0xC0) != 0x80).count();
  }

  long linesBefore(int offset) {
    return IntStream.range(0, offset)
        .filter(at -> text.bytes()[at] == '\r' || isLoneLineFeed(at))
        .count();
  }

  private boolean isLoneLineFeed(int at) {
    return text.bytes()[at] == '\n' && (at == 0 || text.bytes()[at - 1] != '\r');
  }

  /**
   * Reads lines until there are enough, or {@code maxBytes} are read. Returns true if the stream
   * ended first.
   */
  private boolean readLines(InputStream in, int maxBytes) throws IOException {
    int start = 0;
    long line = 0;
    for (int value = in.read(); value >= 0; value = in.read()) {
      int at = text.length();
      text.append((byte) value);
      if (value == '\r' || isLoneLineFeed(at)) {
        if (hasEnough()) {
          text.truncate(start);
          return false;
        }
        addLine(line++, start);
      }
      if (CsvDialect.isLineEnd((byte) value) || isBom()) {
        start = at + 1;
      }
      if (at > maxBytes) {
        text.truncate(start);
        return false;
      }
    }
    addLine(line, start);
    return true;
  }

  private boolean isBom() {
    return text.length() == BOM.length && Arrays.equals(text.toByteArray(), BOM);
  }

  private boolean hasEnough() {
    return lineStarts.size() >= (text.length() > USUAL_BYTES ? MIN_LINES : MAX_LINES);
  }

  private void addLine(long number, int start) {
    String line = line(start);
    Matcher hint = SEPARATOR_LINE.matcher(line);
    if (number == 0 && hint.matches() && Quoting.of(input).style() != Quoting.Style.ESCAPED) {
      hasSeparatorLine = true;
      separators = input.delimiter().isPresent() ? separators : hint.group(1);
    } else if (number >= input.skipLines() && !line.chars().allMatch(this::isFiller)) {
      lineStarts.add(start);
    }
  }

  /**
   * Whether a line of only such characters counts as blank. None does with no header and a null
   * text, since a line of empty strings is then a record.
   */
  private boolean isFiller(int character) {
    return (input.hasHeader() || input.nullText().orElse("").isEmpty())
        && (character == ' '
            || character == CsvDialect.QUOTE
            || separators.indexOf(character) >= 0);
  }
}

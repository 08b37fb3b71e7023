package io.overlap.input.csv;

import static io.overlap.input.csv.CsvDialect.QUOTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.overlap.kernel.keys.KeyArena;
import io.overlap.kernel.keys.Normalizer;
import io.overlap.spark.rows.SliceRow;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The records of text in a {@link CsvDialect}, as slices of a buffer. A quote is special only at
 * the start of a cell.
 *
 * <p>CSV libraries work on decoded characters. This works on bytes, because splitting a file needs
 * each record's byte offset, and because decoding would make different invalid keys equal.
 */
final class CsvRecords {
  private static final int MIN_BUFFER_BYTES = 128 << 10;
  private static final int STEP_BYTES = 4 << 10;

  /** A cell takes 8 bytes to find, which a record of nothing but separators would multiply. */
  static final int MAX_CELLS = 1 << 20;

  /** Why a record's cells cannot be trusted. */
  enum Flaw {
    UNCLOSED_QUOTE,
    TEXT_AFTER_QUOTE,
    UNFINISHED_ESCAPE,
    TOO_MANY_CELLS,
    TOO_LONG
  }

  private final @Nullable InputStream in;
  private final CsvDialect dialect;
  private final CsvSpecials specials;
  private final int maxRecordBytes;

  private byte[] buffer;
  private int limit;
  private boolean exhausted;

  // The record is buffer[start, end), and the next one is looked for at resume.
  private int start;
  private int end;
  private int resume;
  private boolean afterCarriageReturn;
  private boolean unfinished;
  private boolean lacksLineEnd;
  private @Nullable Flaw flaw;
  private long line = 1;
  private int quotedBreaks;
  private boolean hasEscapes;
  private long nextLine = 1;

  // Cell i is buffer[bounds[2i], bounds[2i + 1]), with its quotes.
  private int[] bounds = new int[32];
  private int cellCount;

  /** The records of {@code text} from {@code from} on. The array is left unchanged. */
  CsvRecords(byte[] text, int from, CsvDialect dialect) {
    this.in = null;
    this.dialect = dialect;
    specials = new CsvSpecials(dialect, CsvSpecials.STRIDE_BYTES);
    maxRecordBytes = Integer.MAX_VALUE;
    buffer = text;
    limit = text.length;
    resume = from;
    exhausted = true;
  }

  CsvRecords(InputStream in, CsvDialect dialect, int maxRecordBytes) {
    this.in = in;
    this.dialect = dialect;
    specials = new CsvSpecials(dialect, STEP_BYTES);
    this.maxRecordBytes = maxRecordBytes;
    buffer = new byte[MIN_BUFFER_BYTES];
  }

  /** Moves to the next record, which may be blank, and says whether there was one. */
  boolean next() throws IOException {
    if (unfinished) {
      skipRecord();
    }
    if (afterCarriageReturn && hasMore() && buffer[resume] == '\n') {
      resume++;
    }
    if (!hasMore()) {
      return false;
    }
    line = nextLine;
    while (!parse() && !unfinished) {
      unfinished = limit - resume > maxRecordBytes;
      if (!unfinished) {
        fill();
      }
    }
    if (unfinished || end - start > maxRecordBytes) {
      flaw = Flaw.TOO_LONG;
    }
    return true;
  }

  /** Passes over the records that {@code plain} takes the key's {@code cell} from. */
  void takeKeys(PlainRecords plain, int cell, int maxBytes, KeyArena keys) {
    if (afterCarriageReturn && resume < limit) {
      resume += buffer[resume] == '\n' ? 1 : 0;
      afterCarriageReturn = false;
    }
    if (!unfinished && !afterCarriageReturn) {
      int before = keys.size();
      resume = plain.take(buffer, resume, limit, specials, cell, maxBytes, keys);
      nextLine += keys.size() - before;
    }
  }

  /** Whether the text has ended inside a record. */
  boolean lacksLineEnd() {
    return lacksLineEnd;
  }

  /** Whether the record is valid UTF-8. */
  boolean isText() {
    return specials.isText(buffer, start, end);
  }

  /** Drops bytes up to the end of the record. */
  private void skipRecord() throws IOException {
    unfinished = false;
    afterCarriageReturn = false;
    for (int state = CsvDialect.CELL_START; hasMore(); ) {
      byte value = buffer[resume++];
      countBreak(value);
      if (dialect.endsRecord(state, value)) {
        return;
      }
      state = dialect.next(state, value);
    }
    lacksLineEnd = true;
  }

  private void countBreak(byte value) {
    if (value == '\r' || (value == '\n' && !afterCarriageReturn)) {
      nextLine++;
    }
    afterCarriageReturn = value == '\r';
  }

  private boolean hasMore() throws IOException {
    if (resume == limit) {
      fill();
    }
    return resume < limit;
  }

  /** Reads more, keeping the bytes from {@code resume} on. */
  private void fill() throws IOException {
    if (in == null || exhausted) {
      return;
    }
    int kept = limit - resume;
    byte[] target = buffer;
    if (kept > buffer.length / 2) {
      target = new byte[Math.multiplyExact(2, kept)];
    }
    System.arraycopy(buffer, resume, target, 0, kept);
    buffer = target;
    specials.forget();
    resume = 0;
    limit = kept + in.readNBytes(buffer, kept, buffer.length - kept);
    exhausted = limit < buffer.length;
  }

  /** Finds the cells of the record at {@code resume}, unless the buffer ends before it does. */
  private boolean parse() {
    start = resume;
    cellCount = 0;
    quotedBreaks = 0;
    hasEscapes = false;
    flaw = null;
    int at = start - 1;
    do {
      int cellStart = at + 1;
      at = isQuoted(cellStart, limit) ? quotedEnd(cellStart) : plainEnd(cellStart);
      addCell(cellStart, at);
    } while (at < limit && buffer[at] == dialect.delimiter());
    end = at;
    if (at == limit && !exhausted) {
      return false;
    }
    lacksLineEnd = at == limit;
    afterCarriageReturn = at < limit && buffer[at] == '\r';
    resume = Math.min(at + 1, limit);
    nextLine = line + quotedBreaks + 1;
    return true;
  }

  private boolean isQuoted(int cellStart, int cellLimit) {
    return cellStart < cellLimit && buffer[cellStart] == QUOTE && dialect.hasQuotes();
  }

  private int plainEnd(int from) {
    int at = specials.next(buffer, from, limit);
    while (at < limit && buffer[at] != dialect.delimiter() && !dialect.endsRecord(buffer[at])) {
      if (buffer[at] == CsvDialect.BACKSLASH && dialect.escapesEverywhere()) {
        hasEscapes = true;
        flaw = ++at == limit ? Flaw.UNFINISHED_ESCAPE : flaw;
        quotedBreaks += at < limit && buffer[at] == '\n' ? 1 : 0;
      }
      at = specials.next(buffer, at + 1, limit);
    }
    return at;
  }

  private int quotedEnd(int cellStart) {
    for (int at = specials.next(buffer, cellStart + 1, limit);
        at < limit;
        at = specials.next(buffer, at + 1, limit)) {
      byte value = buffer[at];
      if (value == QUOTE) {
        at++;
        if (at == limit || buffer[at] != QUOTE) {
          int cellEnd = plainEnd(at);
          flaw = cellEnd > at ? Flaw.TEXT_AFTER_QUOTE : flaw;
          return cellEnd;
        }
        hasEscapes = true;
      } else if (value == dialect.escape()) {
        at += at + 1 < limit && (buffer[at + 1] == QUOTE || buffer[at + 1] == value) ? 1 : 0;
        hasEscapes = true;
      } else if (value == '\r' || (value == '\n' && buffer[at - 1] != '\r')) {
        quotedBreaks++;
      }
    }
    flaw = Flaw.UNCLOSED_QUOTE;
    return limit;
  }

  private void addCell(int from, int to) {
    if (2 * cellCount == bounds.length) {
      if (cellCount == MAX_CELLS) {
        flaw = Flaw.TOO_MANY_CELLS;
        return;
      }
      bounds = Arrays.copyOf(bounds, 2 * bounds.length);
    }
    bounds[2 * cellCount] = from;
    bounds[2 * cellCount + 1] = to;
    cellCount++;
  }

  @Nullable Flaw flaw() {
    return flaw;
  }

  int cellCount() {
    return cellCount;
  }

  boolean isNull(int cell) {
    return isWrittenAs(cell, dialect.nullText());
  }

  /** Whether a cell has exactly these bytes, before any quotes or escapes are undone. */
  boolean isWrittenAs(int cell, byte[] text) {
    int from = bounds[2 * cell];
    int to = bounds[2 * cell + 1];
    return to - from == text.length && Arrays.equals(buffer, from, to, text, 0, text.length);
  }

  boolean isQuoted(int cell) {
    return isQuoted(bounds[2 * cell], bounds[2 * cell + 1]);
  }

  boolean startsWithQuote(int cell) {
    return bounds[2 * cell] < bounds[2 * cell + 1] && buffer[bounds[2 * cell]] == QUOTE;
  }

  /**
   * Whether a cell is spaces and then text in quotes, so that the quotes may or may not be data.
   */
  boolean hasSpaceBeforeQuotes(int cell) {
    int from = bounds[2 * cell];
    int last = bounds[2 * cell + 1] - 1;
    int at = from;
    while (at < last && buffer[at] == ' ') {
      at++;
    }
    return at > from && at < last && isQuoted(at, last) && buffer[last] == QUOTE;
  }

  /** Whether the record is an empty line or nothing but separators. */
  boolean isBlank() {
    // A lone "" is how a file of one column writes an empty cell.
    return flaw == null && (start == end || (cellCount > 1 && filledCells() == 0));
  }

  /** Whether the record is nothing but spaces and tabs. */
  boolean isOnlyBlanks() {
    int at = start;
    while (at < end && (buffer[at] == ' ' || buffer[at] == '\t')) {
      at++;
    }
    return at == end && flaw == null;
  }

  /** The number of cells up to the last that holds something. */
  int filledCells() {
    int count = cellCount;
    while (count > 0 && isEmpty(count - 1)) {
      count--;
    }
    return count;
  }

  private boolean isEmpty(int cell) {
    int from = bounds[2 * cell];
    int to = bounds[2 * cell + 1];
    return from == to || (to - from == 2 && isQuoted(from, to));
  }

  /** The text of a cell of a record without a flaw, valid until the next record. */
  UTF8String cell(int cell) {
    return dialect.text(buffer, bounds[2 * cell], bounds[2 * cell + 1]);
  }

  /** Makes {@link #cell}, or null, a field of {@code row}, which points to {@link #buffer}. */
  void putCell(int cell, SliceRow row, int field) {
    int from = bounds[2 * cell];
    int to = bounds[2 * cell + 1];
    int quotes = isQuoted(from, to) ? 1 : 0;
    if (isNull(cell)) {
      row.setNullAt(field);
    } else if (hasEscapes && (quotes == 1 || dialect.escapesEverywhere())) {
      row.update(field, cell(cell));
    } else {
      row.setSlice(field, from + quotes, to - from - 2 * quotes);
    }
  }

  /** The cells of a record without a flaw, less the blanks around them. */
  List<String> names() {
    return IntStream.range(0, cellCount)
        .mapToObj(i -> Normalizer.stripBlanks(cell(i).toString()))
        .toList();
  }

  /** A cell as it is written, with any quotes. */
  byte[] rawCell(int cell) {
    return Arrays.copyOfRange(buffer, bounds[2 * cell], bounds[2 * cell + 1]);
  }

  /** A cell's first byte that is not a quote or a space; a space if it has none. */
  byte initial(int cell) {
    for (int at = bounds[2 * cell]; at < bounds[2 * cell + 1]; at++) {
      if (buffer[at] != QUOTE && buffer[at] != ' ') {
        return buffer[at];
      }
    }
    return ' ';
  }

  /** The record's bytes, as one character each. */
  String raw() {
    return new String(buffer, start, end - start, ISO_8859_1);
  }

  byte[] buffer() {
    return buffer;
  }

  /** Where the record starts in {@link #buffer}. */
  int start() {
    return start;
  }

  /** The bytes in the record, without its line end. */
  int length() {
    return end - start;
  }

  /** The record's first line, counting from 1 where reading began. */
  long line() {
    return line;
  }

  /** Whether the record has a line break in a cell. */
  boolean spansLines() {
    return quotedBreaks > 0;
  }
}

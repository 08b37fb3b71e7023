package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.records.ColumnNames;
import io.overlap.kernel.keys.Normalizer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds the headers that joining CSV files, as {@code cat} does, leaves among the records. */
final class RepeatedHeaders {
  private static final String BOM = "\uFEFF";

  private final CsvHeader header;
  private final List<String> stripped;
  private final List<String> names;
  private final int leastLength;
  private final int maxLength;
  private final boolean[] isInitial = new boolean[256];

  /** What a record is. */
  enum Match {
    RECORD,
    /** The header's very cells, or its names after the BOM that starts a file. */
    HEADER,
    /** The header's names in another order. */
    OTHER_HEADER,
    /** The header's names in another order and another letter case, which may as well be values. */
    OTHER_HEADER_OR_RECORD,
    /** The names in another spelling, or that of the only column, which may as well be values. */
    HEADER_OR_RECORD
  }

  RepeatedHeaders(CsvHeader header) {
    this.header = header;
    int width = header.names().size();
    stripped =
        IntStream.range(0, width)
            .mapToObj(i -> Normalizer.stripBlanks(new String(header.cell(i), UTF_8)))
            .toList();
    names = stripped.stream().map(ColumnNames::folded).toList();
    leastLength = String.join(",", names).length();
    // Room for a BOM, and for quotes and a blank with each name.
    maxLength = header.dataStart - header.start + 3 * (width + 1);
    for (int i = 0; i < width; i++) {
      String name = stripped.get(i);
      addInitial(header.cell(i));
      addInitial(name.toLowerCase(Locale.ROOT).getBytes(UTF_8));
      addInitial(name.toUpperCase(Locale.ROOT).getBytes(UTF_8));
    }
    addInitial(BOM.getBytes(UTF_8));
  }

  /** Adds the bytes up to the one that {@link CsvRecords#initial} gives for such a cell. */
  private void addInitial(byte[] cell) {
    for (byte value : cell) {
      isInitial[value & 0xFF] = true;
      if (value != CsvDialect.QUOTE && value != ' ') {
        return;
      }
    }
    isInitial[' '] = true;
  }

  /**
   * False if a record with no quotes, whose cells end at {@code ends[first]} on, is surely none.
   */
  boolean couldBe(byte[] buffer, int start, int[] ends, int first) {
    int length = ends[first + names.size() - 1] - start;
    boolean could = length >= leastLength && length <= maxLength;
    for (int i = 0; could && i < names.size(); i++) {
      int cell = i == 0 ? start : ends[first + i - 1] + 1;
      could = buffer[cell] == ' ' || cell == ends[first + i] || isInitial[buffer[cell] & 0xFF];
    }
    return could;
  }

  /** Judges a record that has a cell for each column. Most are told by length or initials. */
  Match match(CsvRecords record) {
    if (record.length() < leastLength || record.length() > maxLength) {
      return Match.RECORD;
    }
    for (int i = 0; i < names.size(); i++) {
      if (!isInitial[record.initial(i) & 0xFF]) {
        return Match.RECORD;
      }
    }
    return compare(record);
  }

  private Match compare(CsvRecords record) {
    int width = names.size();
    List<String> cells = record.names().subList(0, width);
    boolean isMarked = cells.get(0).startsWith(BOM);
    if (width == 1 && !isMarked) {
      return cells.equals(stripped) ? Match.HEADER_OR_RECORD : Match.RECORD;
    }
    if (IntStream.range(0, width)
        .allMatch(i -> Arrays.equals(record.cell(i).getBytes(), header.cell(i)))) {
      return Match.HEADER;
    }
    // After a BOM, the quotes of the first cell were read as text.
    List<String> folded =
        cells.stream()
            .map(cell -> cell.startsWith(BOM) ? cell.replaceAll("[\\uFEFF\"]", "") : cell)
            .map(ColumnNames::folded)
            .toList();
    if (folded.equals(names)) {
      return isMarked ? Match.HEADER : Match.HEADER_OR_RECORD;
    }
    if (!isReordering(folded, names)) {
      return Match.RECORD;
    }
    return isMarked || isReordering(cells, stripped)
        ? Match.OTHER_HEADER
        : Match.OTHER_HEADER_OR_RECORD;
  }

  private static boolean isReordering(List<String> one, List<String> other) {
    return one.stream().sorted().toList().equals(other.stream().sorted().toList());
  }
}

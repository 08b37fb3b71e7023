package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.records.ColumnNames;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the headers that joining CSV files, as {@code cat} does, leaves among the records. */
final class RepeatedHeaders {
  private static final String BOM = "\uFEFF";

  private final List<String> names;
  private final Set<String> nameSet;
  private final String firstName;
  private final int leastLength;
  private final int maxLength;
  private final boolean[] isInitial = new boolean[256];

  /** What a record is. */
  enum Match {
    RECORD,
    HEADER,
    /** The header's names in another order. */
    OTHER_HEADER,
    /** The name of the only column, which may as well be one of its values. */
    HEADER_OR_KEY
  }

  RepeatedHeaders(CsvHeader header) {
    List<String> given = header.names();
    names =
        IntStream.range(0, given.size())
            .mapToObj(
                i ->
                    given.get(i).equals(ColumnNames.POSITIONAL + (i + 1))
                        ? ""
                        : ColumnNames.folded(given.get(i)))
            .toList();
    nameSet = Set.copyOf(names);
    firstName = given.get(0);
    leastLength = String.join(",", names).length();
    // Room for a BOM, and for quotes and a blank with each name.
    maxLength = String.join(",", given).getBytes(UTF_8).length + 3 * (names.size() + 1);
    for (String name : given) {
      for (String spelling :
          List.of(name, name.toLowerCase(Locale.ROOT), name.toUpperCase(Locale.ROOT))) {
        isInitial[spelling.getBytes(UTF_8)[0] & 0xFF] = true;
      }
    }
    isInitial[' '] = nameSet.contains("");
    isInitial[BOM.getBytes(UTF_8)[0] & 0xFF] = true;
  }

  /**
   * False if the record of so many bytes, with no quotes and its cells at {@code starts}, is surely
   * none.
   */
  boolean couldBe(byte[] buffer, int[] starts, int length) {
    boolean could = length >= leastLength && length <= maxLength;
    for (int i = 0; could && i < names.size(); i++) {
      could =
          buffer[starts[i]] == ' '
              || starts[i + 1] - starts[i] == 1
              || isInitial[buffer[starts[i]] & 0xFF];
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
    return compare(record.names().subList(0, names.size()));
  }

  private Match compare(List<String> cells) {
    boolean isMarked = cells.get(0).startsWith(BOM);
    // After a BOM, the quotes of the first cell were read as text.
    List<String> folded =
        cells.stream()
            .map(
                cell ->
                    ColumnNames.folded(
                        cell.startsWith(BOM) ? cell.replaceAll("[\\uFEFF\"]", "") : cell))
            .toList();
    if (names.size() == 1 && !isMarked) {
      return cells.get(0).equals(firstName) ? Match.HEADER_OR_KEY : Match.RECORD;
    }
    if (folded.equals(names)) {
      return Match.HEADER;
    }
    return Set.copyOf(folded).equals(nameSet) ? Match.OTHER_HEADER : Match.RECORD;
  }
}

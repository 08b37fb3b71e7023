package io.overlap.input.csv;

import io.overlap.input.records.ColumnNames;
import io.overlap.input.text.LineReader;
import io.overlap.kernel.keys.Utf8;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Quoting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the separator and the header of one CSV file, or says why they are in doubt. */
final class CsvSniffer {
  private static final int LINES_AT_END_OF_SAMPLE = 3;

  private final CsvHead head;
  private final byte[] bytes;
  private final Input input;
  private final String place;
  private final boolean prefersTabs;
  private final List<CsvDialect> dialects;

  /** One way to read the file: a line as its first record, under a dialect. */
  private record Guess(int start, CsvDialect dialect, List<String> cells, int nextStart) {
    int width() {
      return cells.size();
    }

    boolean isAsWideAs(Guess other) {
      return dialect.equals(other.dialect)
          && (width() == other.width() ? filled() >= other.filled() : filled() == other.filled());
    }

    private int filled() {
      int count = width();
      while (count > 0 && cells.get(count - 1).isEmpty()) {
        count--;
      }
      return count;
    }
  }

  /** How many cells a record has, and how many of them up to the last that is not empty. */
  private record Width(int cells, int filled) {}

  CsvSniffer(CsvHead head, Input input, String format, String place) {
    this.head = head;
    this.input = input;
    this.place = place;
    bytes = head.bytes();
    prefersTabs = format.equals(Formats.TSV);
    Quoting quoting = Quoting.of(input);
    boolean hasCrLf = head.hasCrLf();
    dialects =
        head.separators()
            .chars()
            .boxed()
            .sorted(Comparator.comparing(separator -> !(prefersTabs && separator == '\t')))
            .map(separator -> new CsvDialect((char) separator.intValue(), quoting, hasCrLf))
            .toList();
  }

  /** Whether the file has no line but blank ones. */
  boolean isVoid() {
    return head.lineStarts().isEmpty();
  }

  /**
   * The first line that holds all of {@code wanted} as the header, if those above it are titles.
   */
  Optional<CsvHeader> holding(List<String> wanted) {
    Guess found = firstHolding(wanted).orElse(null);
    return found == null || isUnderRecords(found, wanted)
        ? Optional.empty()
        : Optional.of(header(found, found.width()));
  }

  /**
   * A sentence of advice for an error message: to use {@code --skip-lines} if a line holds {@code
   * wanted}, or else about malformed quotes. It may be empty.
   */
  String otherHeader(List<String> wanted) {
    return firstHolding(wanted)
        .map(guess -> head.linesBefore(guess.start))
        .map(above -> " If line %d is the header, add --skip-lines %d.".formatted(above + 1, above))
        .orElseGet(() -> hasBadQuotes() ? " " + badQuotes() : "");
  }

  private Optional<Guess> firstHolding(List<String> wanted) {
    Set<String> folded = folded(wanted);
    Guess lone = null;
    for (int start : head.lineStarts()) {
      Optional<Guess> widest =
          guesses(start).stream()
              .filter(guess -> folded(guess.cells).containsAll(folded))
              .max(Comparator.comparingInt(Guess::width));
      if (widest.isEmpty()) {
        continue;
      }
      // A title can be just the key's name, so prefer a header of several cells to a line of one
      // cell above it.
      Guess guess = widest.get();
      if (guess.width() > 1
          && (lone == null
              || (!sample(guess).isEmpty()
                  && fitsSample(guess)
                  && !isUnderRecords(guess, wanted)))) {
        return widest;
      }
      lone = lone == null ? guess : lone;
    }
    return Optional.ofNullable(lone);
  }

  /** Whether a line above is as wide as this one, which may then be a record that holds a name. */
  private boolean isUnderRecords(Guess guess, List<String> wanted) {
    List<Integer> starts = head.lineStarts();
    int line = starts.indexOf(guess.start);
    if (line == 0 || input.isHeaderStated()) {
      return line > 0;
    }
    boolean isSetApart =
        followsBlankLine(line) && !(line + 1 < starts.size() && followsBlankLine(line + 1));
    Set<String> folded = folded(wanted);
    List<List<String>> below = cellsBelow(guess);
    if (isSetApart
        || IntStream.range(0, guess.width())
            .filter(i -> folded.contains(ColumnNames.folded(guess.cells.get(i))))
            .anyMatch(i -> CellKinds.isName(guess.cells, i, below))) {
      return false;
    }
    List<Guess> above =
        starts.subList(0, line).stream().flatMap(start -> guesses(start).stream()).toList();
    return guesses(guess.start).stream()
        .filter(own -> own.width() > 1 || (guess.width() == 1 && own.dialect.equals(guess.dialect)))
        .anyMatch(own -> above.stream().anyMatch(other -> other.isAsWideAs(own)));
  }

  private boolean followsBlankLine(int line) {
    List<Integer> starts = head.lineStarts();
    return head.linesBefore(starts.get(line)) - head.linesBefore(starts.get(line - 1)) > 1;
  }

  private static Set<String> folded(List<String> names) {
    return names.stream().map(ColumnNames::folded).collect(Collectors.toSet());
  }

  /** The first line as the header or, where there is none, as the pattern for all records. */
  CsvHeader first() {
    Guess guess = choose(firstLineGuesses());
    if (guess.width() == 1 && dialects.size() > 1) {
      checkNotTitle(guess);
    }
    return header(guess, 0);
  }

  /** Refuses a first line that no name confirms as the header, and that looks like a record. */
  void checkFirstIsHeader() {
    Guess guess = choose(firstLineGuesses());
    if (CellKinds.isRecord(guess.cells, cellsBelow(guess))) {
      throw new UsageException(
          "Line %d of %s could be a header or a record. Add --no-header if it is a record, or --header if it is not. Each has a --left- and a --right- form."
              .formatted(head.linesBefore(guess.start) + 1, place));
    }
  }

  /** Whether a cell of {@code header} is a word above values that never are. */
  boolean looksLikeNames(CsvHeader header) {
    List<String> names = header.names();
    List<List<String>> below =
        cellsBelow(new Guess(header.start, header.dialect, names, header.dataStart));
    return IntStream.range(0, names.size()).anyMatch(i -> CellKinds.isName(names, i, below));
  }

  /** With no header to confirm it, another separator than the usual may be a part of every key. */
  void checkNotOneColumn(CsvHeader header) {
    CsvDialect usual = dialects.get(0);
    if (!header.dialect.equals(usual)) {
      throw new UsageException(
          "The lines of %s could be whole keys, or cells separated by %s. Add --delimiter %s to keep them whole, or --delimiter %2$s to split them."
              .formatted(place, header.dialect, usual));
    }
  }

  /** The names in the likeliest header, for a message. */
  List<String> likelyNames() {
    List<Guess> all = head.lineStarts().stream().flatMap(start -> guesses(start).stream()).toList();
    return all.stream()
        .filter(guess -> guess.width() > 1 && !guess.cells.get(1).isEmpty())
        .filter(guess -> !sample(guess).isEmpty() && fitsSample(guess))
        .findFirst()
        .orElseGet(() -> Collections.max(firstLineGuesses(), Comparator.comparingInt(Guess::width)))
        .cells;
  }

  /** Refuses a file whose first line is not text in the input's encoding. */
  void checkEncoding() {
    int start = head.lineStarts().get(0);
    int end = start;
    while (end < bytes.length && !CsvDialect.isLineEnd(bytes[end])) {
      end++;
    }
    checkEncoding(start, end);
  }

  private void checkEncoding(int start, int end) {
    if (!input.encoding().equals(Input.RAW_BYTES)
        && (!Utf8.isValid(bytes, start, end)
            || (input.hasHeader() && IntStream.range(start, end).anyMatch(at -> bytes[at] == 0)))) {
      throw new UsageException(
          "%s, line %d: %s."
              .formatted(
                  place, head.linesBefore(start) + 1, LineReader.notValid(input.encoding())));
    }
  }

  private List<Guess> firstLineGuesses() {
    if (hasBadQuotes()) {
      throw new UsageException(badQuotes());
    }
    return guesses(head.lineStarts().get(0));
  }

  /**
   * Whether no separator splits the first line, and it is malformed under the usual one or under
   * one that splits the next line. A separator that the file lacks must not win for that.
   */
  private boolean hasBadQuotes() {
    List<Integer> starts = head.lineStarts();
    List<Guess> first = guesses(starts.get(0));
    Stream<CsvDialect> ofNextLine =
        starts.stream()
            .skip(1)
            .limit(1)
            .flatMap(start -> guesses(start).stream())
            .filter(guess -> guess.width() > 1)
            .map(Guess::dialect);
    return first.stream().allMatch(guess -> guess.width() == 1)
        && !first.stream()
            .map(Guess::dialect)
            .toList()
            .containsAll(Stream.concat(Stream.of(dialects.get(0)), ofNextLine).toList());
  }

  private String badQuotes() {
    return ("%s, line %d: its quotes do not pair up. A quote inside quotes must be doubled. Pass over"
            + " the line with --skip-lines, name the separator with --delimiter, or say what quotes"
            + " mean with --option quote=none or --option 'escape=\\'.")
        .formatted(place, head.linesBefore(head.lineStarts().get(0)) + 1);
  }

  private Guess choose(List<Guess> guesses) {
    Guess usual = guesses.get(0);
    if (prefersTabs && (usual.width() > 1 || !input.hasHeader())) {
      return usual;
    }
    List<Guess> splitting = guesses.stream().filter(guess -> guess.width() > 1).toList();
    List<Guess> fitting = splitting.stream().filter(this::fitsSample).toList();
    if (fitting.size() > 1) {
      throw new UsageException(
          "The cells of %s could be separated by %s or by %s. Say which with --delimiter."
              .formatted(place, fitting.get(0).dialect, fitting.get(1).dialect));
    }
    if (fitting.size() == 1) {
      return fitting.get(0);
    }
    // A record may hold another separator by chance, but a header rarely does. So with no header
    // the usual separator wins if it fits, and otherwise the one that gives the most cells.
    return !input.hasHeader() && fitsSample(usual)
        ? usual
        : Collections.max(guesses, Comparator.comparingInt(Guess::width));
  }

  /**
   * Refuses a first line of one cell if later lines split at another separator. It may be a title,
   * and the table under it would be read as one column.
   */
  private void checkNotTitle(Guess guess) {
    List<Integer> starts = head.lineStarts();
    int last = starts.get(Math.max(0, starts.size() - LINES_AT_END_OF_SAMPLE));
    for (Guess tail : guesses(last == guess.start && starts.size() > 1 ? starts.get(1) : last)) {
      boolean isOther = tail.dialect.delimiter() != guess.dialect.delimiter();
      if (isOther
          && !prefersTabs
          && tail.width() > 1
          && !sample(tail).isEmpty()
          && fitsSample(tail)) {
        throw new UsageException(
            ("%s starts with %s, which is one cell, but later lines split at %s. If it is a title,"
                    + " name the key with --key or pass over it with --skip-lines. If there is one"
                    + " column, add --delimiter ','.")
                .formatted(place, Printable.excerpt(head.line(guess.start)), tail.dialect));
      }
    }
  }

  /** Up to {@code mostColumns} cells count as columns without a name, if they have data. */
  private CsvHeader header(Guess guess, int mostColumns) {
    List<Width> sample = sample(guess);
    int width = guess.width();
    if (input.hasHeader()) {
      checkEncoding(guess.start, guess.nextStart);
      int filled = Math.min(mostColumns, sample.stream().mapToInt(Width::filled).max().orElse(0));
      while (width > Math.max(1, filled) && guess.cells.get(width - 1).isEmpty()) {
        width--;
      }
    }
    List<String> names = new ArrayList<>();
    for (String cell : guess.cells.subList(0, width)) {
      boolean isNamed = input.hasHeader() && !cell.isEmpty();
      names.add(isNamed ? cell : ColumnNames.POSITIONAL + (names.size() + 1));
    }
    int maxCells = guess.width() + (hasClosingSeparators(guess, sample) ? 1 : 0);
    int dataStart = input.hasHeader() ? guess.nextStart : guess.start;
    return new CsvHeader(guess.dialect, names, maxCells, head, guess.start, dataStart);
  }

  private boolean fitsSample(Guess guess) {
    List<Width> sample = sample(guess);
    return hasClosingSeparators(guess, sample)
        || sample.stream().allMatch(width -> width.cells == guess.width());
  }

  /** Some programs end each record, but not the header, with a separator. */
  private static boolean hasClosingSeparators(Guess guess, List<Width> sample) {
    return sample.stream()
        .allMatch(width -> width.cells == guess.width() + 1 && width.filled < width.cells);
  }

  private List<Guess> guesses(int start) {
    List<Guess> guesses = new ArrayList<>();
    for (CsvDialect dialect : dialects) {
      var records = new CsvRecords(bytes, start, dialect);
      if (advance(records) && records.flaw() == null) {
        List<String> cells = records.names();

        guesses.add(new Guess(start, dialect, cells, afterLineEnd(start + records.length())));
      }
    }
    return guesses;
  }

  private int afterLineEnd(int end) {
    boolean isPair = end + 1 < bytes.length && bytes[end] == '\r' && bytes[end + 1] == '\n';
    return Math.min(bytes.length, end + (isPair ? 2 : 1));
  }

  /** The records under a guess. The head may end inside the last, which is then left out. */
  private List<Width> sample(Guess guess) {
    List<Width> widths = new ArrayList<>();
    var records = new CsvRecords(bytes, guess.nextStart, guess.dialect);
    while (advance(records) && records.flaw() != CsvRecords.Flaw.UNCLOSED_QUOTE) {
      if (records.flaw() != null) {
        widths.add(new Width(0, 0));
      } else if (!records.isBlank()) {
        widths.add(new Width(records.cellCount(), records.filledCells()));
      }
    }
    // Nothing shows whether the head ended at an escaped line break.
    boolean mayBeCut = guess.dialect.escapesEverywhere() && widths.size() > 1;
    return mayBeCut ? widths.subList(0, widths.size() - 1) : widths;
  }

  private List<List<String>> cellsBelow(Guess guess) {
    List<List<String>> below = new ArrayList<>();
    for (var records = new CsvRecords(bytes, guess.nextStart, guess.dialect);
        advance(records) && records.flaw() == null; ) {
      List<String> cells = records.names();
      if (!cells.equals(guess.cells)) {
        below.add(cells);
      }
    }
    return below;
  }

  /** Calls {@link CsvRecords#next} on records that are all in memory, where no I/O can fail. */
  static boolean advance(CsvRecords records) {
    try {
      return records.next();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }
}

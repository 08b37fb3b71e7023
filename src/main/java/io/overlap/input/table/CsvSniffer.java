package io.overlap.input.table;

import io.overlap.kernel.Normalizer;
import io.overlap.kernel.Utf8;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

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
  }

  /** How many cells a record has, and how many of them up to the last that is not empty. */
  private record Width(int cells, int filled) {}

  CsvSniffer(CsvHead head, Input input, String format, String place) {
    this.head = head;
    this.input = input;
    this.place = place;
    bytes = head.bytes();
    prefersTabs = format.equals(Formats.TSV);
    boolean quoting = CsvDialect.isQuoting(input);
    dialects =
        head.separators()
            .chars()
            .boxed()
            .sorted(Comparator.comparing(separator -> !(prefersTabs && separator == '\t')))
            .map(separator -> new CsvDialect((char) separator.intValue(), quoting))
            .toList();
  }

  /** Whether the file has no line but blank ones. */
  boolean isVoid() {
    return head.lineStarts().isEmpty();
  }

  /** The first line that holds all of {@code wanted} under some separator, as the header. */
  Optional<CsvHeader> holding(List<String> wanted) {
    List<String> folded = wanted.stream().map(ColumnNames::folded).toList();
    Guess lone = null;
    for (int start : head.lineStarts()) {
      Optional<Guess> widest =
          guesses(start).stream()
              .filter(
                  guess ->
                      guess.cells.stream().map(ColumnNames::folded).toList().containsAll(folded))
              .max(Comparator.comparingInt(Guess::width));
      if (widest.isEmpty()) {
        continue;
      }
      // A title can be the very name of the key, so a line of one cell yields to a table under it.
      Guess guess = widest.get();
      if (guess.width() > 1 && (lone == null || (!sample(guess).isEmpty() && fitsSample(guess)))) {
        return Optional.of(header(guess, guess.width()));
      }
      lone = lone == null ? guess : lone;
    }
    return Optional.ofNullable(lone).map(guess -> header(guess, 1));
  }

  /** The first line as the header or, where there is none, as the pattern for all records. */
  CsvHeader first() {
    Guess guess = choose(firstLineGuesses());
    if (guess.width() == 1 && dialects.size() > 1) {
      checkNotTitle(guess);
    }
    return header(guess, 0);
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
          ("%s, line %d: not valid %s. Name the file's encoding with --encoding (such as"
                  + " windows-1252 or UTF-16), or compare raw bytes with --encoding bytes.")
              .formatted(place, head.linesBefore(start) + 1, input.encoding()));
    }
  }

  private List<Guess> firstLineGuesses() {
    int start = head.lineStarts().get(0);
    List<Guess> guesses = guesses(start);
    if (guesses.isEmpty()) {
      throw new UsageException(
          ("%s, line %d: its quotes do not pair up. Pass over it with --skip-lines, name the"
                  + " separator with --delimiter, or take quotes as text with --option quote=none.")
              .formatted(place, head.linesBefore(start) + 1));
    }
    return guesses;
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
    // Data may hold another separator by chance. A header hardly does.
    return !input.hasHeader() && fitsSample(usual)
        ? usual
        : Collections.max(guesses, Comparator.comparingInt(Guess::width));
  }

  /** Under the usual separator a table with another would pass for one column. */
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
        List<String> cells =
            IntStream.range(0, records.cellCount())
                .mapToObj(cell -> Normalizer.stripBlanks(records.cell(cell).toString()))
                .toList();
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
    return widths;
  }

  /** Moves on in records that are all in memory. */
  static boolean advance(CsvRecords records) {
    try {
      return records.next();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }
}

package io.overlap.input.csv;

import io.overlap.input.files.BatchReader;
import io.overlap.input.files.FilePiece;
import io.overlap.input.files.Splits;
import io.overlap.input.records.ColumnNames;
import io.overlap.input.records.Columns;
import io.overlap.input.records.Origin;
import io.overlap.input.records.PartitionColumns;
import io.overlap.input.records.Projection;
import io.overlap.input.records.Query;
import io.overlap.input.records.RecordScan;
import io.overlap.input.records.RecordSource;
import io.overlap.input.records.Rows;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Quoting;
import io.overlap.spark.rows.SliceRow;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** CSV or TSV files. The first that is not blank gives the columns, whose cells are all text. */
public final class DelimitedSource implements RecordSource {
  // A key that names a second column or a later one shows that the lines are to be split.
  private static final Pattern LATER_POSITION =
      Pattern.compile("(?i)\\s*c?0*([2-9]|[1-9][0-9]+)\\s*");

  private final Origin origin;
  private final CsvHeader header;
  private final CsvLayout layout;
  private final PartitionColumns partitions;
  private final CsvHead head;
  private final boolean isHeaderConfirmed;
  private final Splits files;
  private final Map<Integer, CsvCuts> cutsBySplits = new HashMap<>();
  private boolean guessesCuts;

  private DelimitedSource(
      Origin origin, Path file, CsvHead head, CsvHeader header, List<String> foundBy) {
    Input input = origin.input();
    this.origin = origin;
    this.head = head;
    this.header = header;
    files = new Splits(origin.run(), origin.dataFiles(), CsvCuts.cut(input.encoding()));
    layout = new CsvLayout(origin, file, header, foundBy.isEmpty() ? givenNames(header) : foundBy);
    partitions = PartitionColumns.of(origin).without(header.names());
    isHeaderConfirmed =
        !foundBy.isEmpty() || input.isHeaderStated() || keyNamesAColumn(input, header);
    if (input.nullText().orElse("").indexOf(header.dialect.delimiter()) >= 0) {
      throw new UsageException(
          "--null %s can match no cell of %s, whose cells are separated by %s. Give other text."
              .formatted(
                  Printable.excerpt(input.nullText().orElseThrow()),
                  input.location(),
                  header.dialect));
    }
  }

  /** Empty if every file is blank. The header is looked for by the names {@code wanted}. */
  public static Optional<DelimitedSource> open(Origin origin, List<String> wanted) {
    Input input = origin.input();
    PartitionColumns partitions = PartitionColumns.of(origin);
    List<String> stored =
        input.hasHeader()
            ? wanted.stream().filter(name -> !partitions.has(name)).toList()
            : List.of();
    UsageException firstLacksKey = null;
    for (FileStatus file : origin.dataFiles()) {
      CsvHead head = headOf(origin, file);
      var sniffer = new CsvSniffer(head, input, origin.format(), Storage.display(file.getPath()));
      if (sniffer.isVoid()) {
        continue;
      }
      // Another input's names may be mere data here, so only --key finds a header under other
      // lines.
      Optional<CsvHeader> found =
          (stored.isEmpty() ? Optional.<CsvHeader>empty() : sniffer.holding(stored))
              .filter(header -> !input.key().isEmpty() || header.start == head.lineStarts().get(0));
      if (found.isPresent()) {
        return Optional.of(new DelimitedSource(origin, file.getPath(), head, found.get(), stored));
      }
      if (stored.isEmpty() || input.key().isEmpty()) {
        var table = new DelimitedSource(origin, file.getPath(), head, sniffer.first(), List.of());
        table.checkFirstLine(sniffer, wanted);
        return Optional.of(table);
      }
      sniffer.checkEncoding();
      firstLacksKey =
          firstLacksKey == null ? lacksKey(origin, file, sniffer, stored) : firstLacksKey;
      if (!input.hasOptionalKey()) {
        break;
      }
    }
    if (firstLacksKey != null) {
      throw firstLacksKey;
    }
    return Optional.empty();
  }

  static CsvHead headOf(Origin origin, FileStatus file) {
    var piece = new FilePiece(file, 0, file.getLen());
    try {
      return CsvHead.read(
          origin.run().storage(), piece, origin.input(), origin.settings().maxRecordBytes());
    } catch (IOException failure) {
      throw piece.unreadable(failure);
    }
  }

  private static UsageException lacksKey(
      Origin origin, FileStatus file, CsvSniffer sniffer, List<String> key) {
    return new UsageException(
        ("%s has no header with %s. Its columns seem to be %s. Check --key (or --left-key and"
                + " --right-key), --delimiter and --skip-lines; for positions add --no-header.%s%s")
            .formatted(
                Storage.display(file.getPath()),
                ColumnNames.listed(key),
                ColumnNames.listed(sniffer.likelyNames()),
                sniffer.otherHeader(key),
                origin.dataFiles().size() > 1
                    ? " If only later files have the key, add --optional-key."
                    : ""));
  }

  /** A key that is a constant, a star or a partition column says nothing about the first line. */
  private static boolean keyNamesAColumn(Input input, CsvHeader header) {
    return input
        .keyExpression()
        .filter(sql -> header.names().stream().anyMatch(name -> Query.names(sql, name)))
        .isPresent();
  }

  private void checkFirstLine(CsvSniffer sniffer, List<String> wanted) {
    if (origin.input().hasHeader() && !isHeaderConfirmed) {
      sniffer.checkFirstIsHeader();
    } else if (!origin.input().hasHeader()
        && wanted.size() < 2
        && wanted.stream().noneMatch(LATER_POSITION.asMatchPredicate())) {
      sniffer.checkNotOneColumn(header);
    }
  }

  private static List<String> givenNames(CsvHeader header) {
    List<String> names = header.names();
    return IntStream.range(0, names.size())
        .filter(i -> !names.get(i).equals(ColumnNames.POSITIONAL + (i + 1)))
        .mapToObj(names::get)
        .toList();
  }

  @Override
  public Columns columns() {
    return new Columns(
        withPartitions(header.names()),
        hasColumnNames(),
        Optional.of((char) header.dialect.delimiter()),
        hasColumnNames() ? header.cellsByName() : Map.of());
  }

  private boolean hasColumnNames() {
    return origin.input().hasHeader();
  }

  @Override
  public List<String> notes() {
    // The line is not quoted: notes go into the report, and it may be a key.
    String location = origin.input().location();
    if (hasColumnNames() && header.start > head.lineStarts().get(0)) {
      return List.of(
          "Took line %d of %s as its header, and passed over the lines above it."
              .formatted(head.linesBefore(header.start) + 1, location));
    }
    return hasColumnNames() && !isHeaderConfirmed
        ? List.of(
            "Took the first line of %s as its header. If it is data, add --no-header."
                .formatted(location))
        : List.of();
  }

  /** Whether nothing sets the header apart from the records: no option, and not its looks. */
  @Override
  public boolean hasDoubtfulNames() {
    return hasColumnNames()
        && !isHeaderConfirmed
        && !new CsvSniffer(head, origin.input(), origin.format(), origin.input().location())
            .looksLikeNames(header);
  }

  /** The header as a row, if nothing but its place says that it is one. */
  public Optional<InternalRow> unconfirmedHeader() {
    if (!hasColumnNames() || isHeaderConfirmed) {
      return Optional.empty();
    }
    Map<String, byte[]> cells = header.cellsByName();
    var row = new GenericInternalRow(header.names().size() + partitions.names().size());
    List<String> names = header.names();
    for (int i = 0; i < names.size(); i++) {
      row.update(i, UTF8String.fromBytes(cells.get(names.get(i))));
    }
    partitions.fill(row, origin.dataFiles().get(0).getPath());
    return Optional.of(row);
  }

  @Override
  public RecordScan keys(Query query) {
    List<String> stored = header.names().stream().filter(query.uses()).toList();
    if (!query.hasSql()) {
      Extent extent = query.takesAllColumns() ? Extent.WHOLE_ROWS : Extent.SOME_COLUMNS;
      return scan(query, stored, extent, query.rows(withPartitions(stored)));
    }
    // A mistake in the SQL is told with the names of all columns.
    scan(query, header.names(), Extent.WHOLE_ROWS, query.keys());
    return scan(query, stored, Extent.SOME_COLUMNS, query.keys());
  }

  @Override
  public Rows rows(Query query) {
    Projection all = query.rows(withPartitions(header.names()));
    return Rows.typed(columns(), scan(query, header.names(), Extent.WHOLE_ROWS, all));
  }

  @Override
  public Optional<Rows> rowsAsWritten(Query query, List<String> beside) {
    List<String> stored =
        Stream.concat(Stream.of(Query.LINE), header.names().stream().filter(query.uses())).toList();
    // A * in the SQL would also expand to the hidden field that holds the whole line.
    if (!beside.isEmpty() || !partitions.names().isEmpty() || query.mentions().test(Query.LINE)) {
      return Optional.empty();
    }
    RecordScan scan = scan(query, stored, Extent.LINES, query.firstField(withPartitions(stored)));
    return Optional.of(
        Rows.ofLines(columns(), scan)
            .alsoWithoutKeys(
                query, splits -> readers(List.of(Query.LINE), List.of(), Extent.LINES, splits)));
  }

  @Override
  public OptionalInt splitsIfCuttingReads(int wanted) {
    return OptionalInt.of(files.plan(wanted).size());
  }

  @Override
  public void guessCuts() {
    guessesCuts = true;
  }

  @Override
  public boolean isMiscut(int wantedSplits, int splitsRead) {
    CsvCuts cuts = cutsBySplits.get(wantedSplits);
    List<FilePiece[]> splits = files.plan(wantedSplits);
    return cuts != null
        && cuts.areGuessed()
        && splitsRead < splits.size()
        && CsvCuts.hasWrongGuess(origin.run(), layout, splits);
  }

  private enum Extent {
    /** A file may have further columns, which are then left out. */
    SOME_COLUMNS,
    WHOLE_ROWS,
    /** The whole record is the first field. */
    LINES
  }

  private StructType withPartitions(List<String> stored) {
    return ColumnNames.strings(
        Stream.concat(stored.stream(), partitions.names().stream()).toList());
  }

  private RecordScan scan(Query query, List<String> stored, Extent extent, Projection projection) {
    List<String> checked =
        mayMistakeNull(query)
            ? header.names().stream().filter(query.isInKey()).toList()
            : List.of();
    long bytes = Splits.estimatedBytes(origin.dataFiles());
    return RecordScan.of(
        origin.run(),
        withPartitions(stored),
        projection,
        (long) (bytes * Math.min(1, (stored.size() + 1.0) / header.names().size())),
        splits -> readers(stored, checked, extent, splits));
  }

  /** Whether the key was named, and neither an option nor its SQL says what {@code \N} is. */
  private static boolean mayMistakeNull(Query query) {
    Input input = query.input();
    return query.isKeyNamed()
        && input.nullText().isEmpty()
        && !input.keyExpression().orElse("").contains(Quoting.EXPORTED_NULL);
  }

  private JavaRDD<BatchReader<InternalRow>> readers(
      List<String> stored, List<String> checked, Extent extent, int splits) {
    CsvCuts cuts =
        cutsBySplits.computeIfAbsent(
            splits,
            count ->
                guessesCuts
                    ? CsvCuts.guessed(layout)
                    : CsvCuts.survey(origin.run(), layout, files.plan(count)));
    return files.readers(
        splits,
        opener(layout, cuts, List.copyOf(stored), List.copyOf(checked), extent, partitions));
  }

  private static Splits.PieceOpener<InternalRow> opener(
      CsvLayout layout,
      CsvCuts cuts,
      List<String> stored,
      List<String> checked,
      Extent extent,
      PartitionColumns partitions) {

    return (piece, counts) -> {
      CsvHeader header = layout.headerOf(piece).orElse(null);
      FilePiece records = header == null ? null : cuts.wholeRecords(piece, header).orElse(null);
      if (header == null || records == null) {
        return BatchReader.empty(counts);
      }

      boolean hasLine = extent == Extent.LINES;
      int[] cells = layout.cellsOf(stored.subList(hasLine ? 1 : 0, stored.size()), header, piece);
      int[] all = hasLine ? layout.cellsOf(layout.names(), header, piece) : cells;
      if (extent != Extent.SOME_COLUMNS
          && (header.names().size() != all.length
              || Arrays.stream(all).anyMatch(cell -> cell < 0))) {
        throw layout.differing(piece, header.names());
      }
      int[] keyCells =
          IntStream.of(layout.cellsOf(checked, header, piece)).filter(cell -> cell >= 0).toArray();
      var row = new SliceRow(stored.size() + partitions.names().size());
      partitions.fill(row, piece.path());
      return new CsvRows(
          layout,
          records,
          cuts.areGuessed() && !records.isLast(),
          header,
          hasLine ? IntStream.concat(IntStream.of(-1), IntStream.of(cells)).toArray() : cells,
          keyCells,
          hasLine ? new CsvLine(all, header.dialect, layout.dialect()) : null,
          row,
          counts);
    };
  }
}

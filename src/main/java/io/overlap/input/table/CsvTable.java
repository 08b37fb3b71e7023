package io.overlap.input.table;

import io.overlap.input.BatchReader;
import io.overlap.input.FilePiece;
import io.overlap.input.Origin;
import io.overlap.input.Splits;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.spark.Storage;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
final class CsvTable implements Table {
  private final Origin origin;
  private final CsvHeader header;
  private final CsvLayout layout;
  private final PartitionColumns partitions;
  private final CsvHead head;
  private final boolean isHeaderConfirmed;
  private final Map<Long, CsvCuts> cutsBySplitBytes = new HashMap<>();

  private CsvTable(Origin origin, Path file, CsvHead head, CsvHeader header, List<String> foundBy) {
    Input input = origin.input();
    this.origin = origin;
    this.head = head;
    this.header = header;
    layout = new CsvLayout(origin, file, header, foundBy.isEmpty() ? givenNames(header) : foundBy);
    partitions = PartitionColumns.of(origin).without(header.names());
    isHeaderConfirmed = !foundBy.isEmpty() || namesItsKey(input) || input.isHeaderStated();
  }

  /**
   * Empty if every file is blank.
   *
   * @param wanted the names by which the header is looked for
   * @param leastWidth the fewest columns that could supply the key
   */
  static Optional<CsvTable> open(Origin origin, List<String> wanted, int leastWidth) {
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
        return Optional.of(new CsvTable(origin, file.getPath(), head, found.get(), stored));
      }
      if (stored.isEmpty() || input.key().isEmpty()) {
        var table = new CsvTable(origin, file.getPath(), head, sniffer.first(), List.of());
        table.checkFirstLine(sniffer, leastWidth);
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

  private static CsvHead headOf(Origin origin, FileStatus file) {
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

  private static boolean namesItsKey(Input input) {
    return !input.key().isEmpty() || input.keyExpression().isPresent();
  }

  private void checkFirstLine(CsvSniffer sniffer, int leastWidth) {
    if (origin.input().hasHeader() && !isHeaderConfirmed) {
      sniffer.checkFirstIsHeader();
    } else if (!origin.input().hasHeader() && leastWidth < 2) {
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
  public StructType columns() {
    return withPartitions(header.names());
  }

  @Override
  public boolean hasColumnNames() {
    return origin.input().hasHeader();
  }

  @Override
  public Optional<Character> delimiter() {
    return Optional.of((char) header.dialect.delimiter());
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

  @Override
  public Optional<InternalRow> unconfirmedHeader() {
    if (!hasColumnNames() || isHeaderConfirmed) {
      return Optional.empty();
    }
    Map<String, byte[]> cells = headerCells();
    var row = new GenericInternalRow(columns().length());
    List<String> names = header.names();
    for (int i = 0; i < names.size(); i++) {
      row.update(i, UTF8String.fromBytes(cells.get(names.get(i))));
    }
    partitions.fill(row, origin.dataFiles().get(0).getPath());
    return Optional.of(row);
  }

  @Override
  public Map<String, byte[]> headerCells() {
    return hasColumnNames() ? header.cellsIn(head) : Map.of();
  }

  @Override
  public Reading keys(Query query) {
    List<String> stored = header.names().stream().filter(query.uses()).toList();
    Feed feed = feed(stored, query.takesAllColumns() ? Extent.WHOLE_ROWS : Extent.SOME_COLUMNS);
    if (!query.hasSql()) {
      return query.rows(feed);
    }
    // A mistake in the SQL is told with the names of all columns.
    query.keys(feed(header.names(), Extent.WHOLE_ROWS));
    return query.keys(feed);
  }

  @Override
  public Reading rows(Query query) {
    return query.rows(feed(header.names(), Extent.WHOLE_ROWS));
  }

  /** Whether a file may have further columns, which are then left out. */
  private enum Extent {
    SOME_COLUMNS,
    WHOLE_ROWS
  }

  private StructType withPartitions(List<String> stored) {
    return ColumnNames.strings(
        Stream.concat(stored.stream(), partitions.names().stream()).toList());
  }

  private Feed feed(List<String> stored, Extent extent) {
    long bytes = Splits.estimatedBytes(origin.dataFiles());
    return new RecordFeed(
        origin.run(),
        withPartitions(stored),
        (long) (bytes * Math.min(1, (stored.size() + 1.0) / header.names().size())),
        new RecordFeed.Splitter() {
          @Override
          public <B> JavaRDD<BatchReader<B>> readers(long splitBytes, Feed.Batcher<B> batcher) {
            CsvCuts cuts =
                cutsBySplitBytes.computeIfAbsent(
                    splitBytes, size -> CsvCuts.survey(origin, layout, size));
            return Splits.readers(
                origin.run(),
                origin.dataFiles(),
                splitBytes,
                CsvCuts.cut(origin.input().encoding()),
                opener(layout, cuts, List.copyOf(stored), extent, partitions, batcher));
          }
        });
  }

  private static <B> Splits.PieceOpener<B> opener(
      CsvLayout layout,
      CsvCuts cuts,
      List<String> stored,
      Extent extent,
      PartitionColumns partitions,
      Feed.Batcher<B> batcher) {
    return (piece, counts) -> {
      CsvHeader header = layout.headerOf(piece).orElse(null);
      FilePiece records = header == null ? null : cuts.wholeRecords(piece, header).orElse(null);
      if (header == null || records == null) {
        return batcher.over(Records.NONE, counts);
      }

      int[] cells = layout.cellsOf(stored, header, piece);
      if (extent == Extent.WHOLE_ROWS
          && (header.names().size() != cells.length
              || Arrays.stream(cells).anyMatch(cell -> cell < 0))) {
        throw layout.differing(piece, header.names());
      }
      var row = new GenericInternalRow(cells.length + partitions.names().size());
      partitions.fill(row, piece.path());
      return batcher.over(new CsvRows(layout, records, header, cells, row, counts), counts);
    };
  }
}

package io.overlap.input.table;

import io.overlap.input.BatchReader;
import io.overlap.input.FilePiece;
import io.overlap.input.Origin;
import io.overlap.input.Splits;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Storage;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;

/** CSV or TSV files. The first that is not blank gives the columns, whose cells are all text. */
final class CsvTable implements Table {
  private final Origin origin;
  private final CsvHeader header;
  private final CsvLayout layout;
  private final PartitionColumns partitions;
  private final CsvHead head;
  private final Map<Long, CsvCuts> cutsBySplitBytes = new HashMap<>();

  private CsvTable(
      Origin origin,
      CsvHeader header,
      CsvLayout layout,
      PartitionColumns partitions,
      CsvHead head) {
    this.origin = origin;
    this.header = header;
    this.layout = layout;
    this.partitions = partitions.without(header.names());
    this.head = head;
  }

  /** Empty if every file is blank. The header is looked for by the names {@code wanted}. */
  static Optional<CsvTable> open(Origin origin, List<String> wanted) {
    for (FileStatus file : origin.dataFiles()) {
      var piece = new FilePiece(file, 0, file.getLen());
      try {
        int maxRecordBytes = origin.settings().maxRecordBytes();
        CsvHead head = CsvHead.read(origin.run().storage(), piece, origin.input(), maxRecordBytes);
        if (!head.lineStarts().isEmpty()) {
          return Optional.of(open(origin, wanted, file.getPath(), head));
        }
      } catch (IOException failure) {
        throw piece.unreadable(failure);
      }
    }
    return Optional.empty();
  }

  private static CsvTable open(Origin origin, List<String> wanted, Path file, CsvHead head) {
    Input input = origin.input();
    String place = Storage.display(file);
    var sniffer = new CsvSniffer(head, input, origin.format(), place);
    PartitionColumns partitions = PartitionColumns.of(origin);
    List<String> stored = wanted.stream().filter(name -> !partitions.has(name)).toList();
    boolean isSought = input.hasHeader() && !stored.isEmpty();
    Optional<CsvHeader> found = isSought ? sniffer.holding(stored) : Optional.empty();
    if (isSought && found.isEmpty() && !input.key().isEmpty()) {
      sniffer.checkEncoding();
      throw new UsageException(
          ("%s has no header with %s. Its columns seem to be %s. Check --key (or --left-key and"
                  + " --right-key), --delimiter and --skip-lines; for positions add --no-header.")
              .formatted(
                  place, ColumnNames.listed(stored), ColumnNames.listed(sniffer.likelyNames())));
    }
    // Another input's names may be mere data here, so only --key finds a header under other lines.
    if (input.key().isEmpty()) {
      found = found.filter(candidate -> candidate.start == head.lineStarts().get(0));
    }
    CsvHeader header = found.orElseGet(sniffer::first);
    warnOfGuess(origin, head, header);
    List<String> landmarks = found.isPresent() ? stored : givenNames(header);
    var layout = new CsvLayout(origin, file, header, landmarks);
    return new CsvTable(origin, header, layout, partitions, head);
  }

  /** With no header to confirm it, another separator may be a part of every key. */
  private static void warnOfGuess(Origin origin, CsvHead head, CsvHeader header) {
    char usual = origin.format().equals(Formats.TSV) ? '\t' : ',';
    if (!origin.input().hasHeader()
        && head.separators().length() > 1
        && header.dialect.delimiter() != usual) {
      origin
          .run()
          .warn(
              "Split the lines of %s at %s, which is a guess. Confirm it with --delimiter, or keep them whole with --delimiter ','."
                  .formatted(origin.input().location(), header.dialect));
    }
  }

  private static List<String> givenNames(CsvHeader header) {
    List<String> names = header.names();
    return IntStream.range(0, names.size())
        .filter(i -> !names.get(i).equals(ColumnNames.POSITIONAL + (i + 1)))
        .mapToObj(names::get)
        .toList();
  }

  private static List<String> notes(Input input, CsvHead head, CsvHeader header) {
    if (!input.hasHeader()) {
      return List.of();
    }
    String line = Printable.excerpt(head.line(header.start));
    if (header.start > head.lineStarts().get(0)) {
      return List.of(
          "Took line %d of %s, %s, as its header, and passed over the lines above it."
              .formatted(head.linesBefore(header.start) + 1, input.location(), line));
    }
    return input.key().isEmpty()
        ? List.of(
            "Took %s as the header of %s. If that line is data, add --no-header."
                .formatted(line, input.location()))
        : List.of();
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
    return notes(origin.input(), head, header);
  }

  @Override
  public Map<String, byte[]> headerCells() {
    return hasColumnNames() ? header.cellsIn(head) : Map.of();
  }

  @Override
  public Reading keys(Query query) {
    if (query.hasSql()) {
      return query.keys(feed(header.names(), Extent.WHOLE_ROWS));
    }
    List<String> stored = query.keyNames().stream().filter(header.names()::contains).toList();
    return query.rows(
        feed(stored, query.takesAllColumns() ? Extent.WHOLE_ROWS : Extent.SOME_COLUMNS));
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
      if (extent == Extent.WHOLE_ROWS && header.names().size() != stored.size()) {
        throw layout.differing(piece, header.names());
      }
      int[] cells = layout.cellsOf(stored, header, piece);
      var row = new GenericInternalRow(cells.length + partitions.names().size());
      partitions.fill(row, piece.path());
      return batcher.over(new CsvRows(layout, records, header, cells, row, counts), counts);
    };
  }
}

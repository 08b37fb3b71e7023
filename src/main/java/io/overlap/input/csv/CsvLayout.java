package io.overlap.input.csv;

import io.overlap.input.files.FilePiece;
import io.overlap.input.records.ColumnNames;
import io.overlap.input.records.Origin;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;

/** How tasks find the header of each file of a CSV input. Files may order their columns freely. */
final class CsvLayout implements Serializable {
  private static final long serialVersionUID = 1L;

  final Storage storage;
  final Input input;
  final int maxRecordBytes;

  private final String format;
  private final Path firstFile;
  private final CsvHeader firstHeader;
  private final String[] landmarks;

  /** {@code landmarks} are the names by which a header is known. */
  CsvLayout(Origin origin, Path firstFile, CsvHeader firstHeader, List<String> landmarks) {
    storage = origin.run().storage();
    input = origin.input();
    maxRecordBytes = origin.settings().maxRecordBytes();
    format = origin.format();
    this.firstFile = firstFile;
    this.firstHeader = firstHeader;
    this.landmarks = landmarks.toArray(String[]::new);
  }

  CsvDialect dialect() {
    return firstHeader.dialect;
  }

  List<String> names() {
    return firstHeader.names();
  }

  /** The header of the piece's file; empty if that has only blank lines. */
  Optional<CsvHeader> headerOf(FilePiece piece) throws IOException {
    if (piece.path().equals(firstFile)) {
      return Optional.of(firstHeader);
    }
    Input delimited =
        input.hasHeader() ? input : input.withDelimiter((char) firstHeader.dialect.delimiter());
    CsvHead head = CsvHead.read(storage, piece, delimited, maxRecordBytes);
    var sniffer = new CsvSniffer(head, delimited, format, Storage.display(piece.path()));
    if (sniffer.isVoid()) {
      return Optional.empty();
    }
    if (!input.hasHeader()) {
      return Optional.of(sniffer.first());
    }
    Optional<CsvHeader> header = sniffer.holding(List.of(landmarks));
    if (header.isEmpty()) {
      sniffer.checkEncoding();
      if (input.hasOptionalKey()) {
        return Optional.of(sniffer.first());
      }
      throw differing(piece, sniffer.likelyNames());
    }
    return header;
  }

  /** Where the file of {@code piece} has each of {@code columns}; -1 where it may lack one. */
  int[] cellsOf(List<String> columns, CsvHeader header, FilePiece piece) {
    List<String> own = header.names();
    if (columns.equals(own)) {
      return IntStream.range(0, own.size()).toArray();
    }
    var names = new ColumnNames(own, Storage.display(piece.path()));
    int[] cells = columns.stream().mapToInt(names::indexOf).toArray();
    if (!input.hasOptionalKey() && Arrays.stream(cells).anyMatch(cell -> cell < 0)) {
      throw differing(piece, own);
    }
    return cells;
  }

  UsageException differing(FilePiece piece, List<String> own) {
    return new UsageException(
        ("The files of %s differ in their columns: %s has %s, but %s has %s. Choose files that"
                + " agree with a quoted glob or, to compare keys alone, shared columns with --key."
                + " If a file rightly lacks a key column, add --optional-key.")
            .formatted(
                input.location(),
                Storage.display(firstFile),
                ColumnNames.listed(names()),
                Storage.display(piece.path()),
                ColumnNames.listed(own)));
  }
}

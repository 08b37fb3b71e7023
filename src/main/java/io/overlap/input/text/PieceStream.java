package io.overlap.input.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.files.FilePiece;
import io.overlap.input.files.ReadCounts;
import io.overlap.input.files.Splits;
import io.overlap.model.Compression;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.spark.storage.Codecs;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.FSDataInputStream;

/** The whole lines of a piece of a text file, decompressed and as UTF-8, which is not checked. */
public final class PieceStream extends BulkInputStream {

  private final FilePiece piece;
  private final ReadCounts counts;
  private final CRC32C checksum = new CRC32C();
  private final long firstLineOffset;
  private final InputStream text;

  /** Opens the file. Closing the stream adds a checksum of its bytes to the fingerprint. */
  public PieceStream(Storage storage, FilePiece piece, String encoding, ReadCounts counts)
      throws IOException {
    this.piece = piece;
    this.counts = counts;
    FileKinds.checkName(piece.path());
    FSDataInputStream file = storage.fileSystem(piece.path()).open(piece.path());
    try {
      if (piece.start() > 0) {
        FileKinds.checkIsText(piece.path(), file.readNBytes(FileKinds.HEAD_BYTES), encoding);
        file.seek(piece.start() - 1);
      }
      // Reading the last piece to its very end also serves files that misreport their size.
      long end = piece.isLast() ? Long.MAX_VALUE : piece.endExclusive();
      var lines = new LineRange(new StoredBytes(file), piece.start(), end);
      firstLineOffset = lines.firstLineOffset();
      var plain =
          new PushbackInputStream(
              Codecs.decompress(piece.compression(), lines), FileKinds.HEAD_BYTES);
      if (piece.start() == 0) {
        byte[] head = plain.readNBytes(FileKinds.HEAD_BYTES);
        FileKinds.checkIsText(piece.path(), head, encoding);
        plain.unread(head);
      }
      text = isUnconverted(encoding) ? plain : new Transcoder(plain, Charset.forName(encoding));
    } catch (IOException failure) {
      file.close();
      throw explain(failure);
    } catch (UsageException notText) {
      file.close();
      throw notText;
    }
  }

  /** Whether line ends in {@code encoding} can be told from the middle of a file. */
  public static Splits.Cut cut(String encoding) {
    boolean asciiLineEnds =
        isUnconverted(encoding)
            || (!encoding.contains("2022")
                && new String(new byte[] {'\r', '\n'}, Charset.forName(encoding)).equals("\r\n"));
    return asciiLineEnds ? Splits.Cut.ANYWHERE : Splits.Cut.NEVER;
  }

  /** Names a line, counted from 1 at the start of this stream, for a message. */
  public String place(long line) {
    String where = String.format(Locale.ROOT, "%s, line %,d", Storage.display(piece.path()), line);
    return piece.start() == 0
        ? where
        : String.format(Locale.ROOT, "%s after the first %,d bytes", where, firstLineOffset);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    try {
      int count = text.read(target, offset, length);
      checksum.update(target, offset, Math.max(count, 0));
      return count;
    } catch (IOException failure) {
      throw explain(failure);
    }
  }

  @Override
  public void close() throws IOException {
    counts.fingerprint += checksum.getValue();
    checksum.reset();
    text.close();
  }

  /** Whether bytes in {@code encoding} are taken as they are. */
  public static boolean isUnconverted(String encoding) {
    return encoding.equals(Input.RAW_BYTES) || encoding.equals(UTF_8.name());
  }

  // The storage's own failures are unchecked by now, so this one is the decompressor's.
  private RuntimeException explain(IOException failure) {
    if (piece.compression() == Compression.NONE) {
      return piece.unreadable(failure);
    }
    return new UsageException(
        "%s is cut short, damaged or not %s (%s). Restore it, or rename it if it is not compressed."
            .formatted(
                Storage.display(piece.path()),
                piece.compression().name().toLowerCase(Locale.ROOT),
                failure.getMessage() == null ? "it ends early" : failure.getMessage()),
        failure);
  }

  private final class StoredBytes extends BulkInputStream {
    private final InputStream file;

    StoredBytes(InputStream file) {
      this.file = file;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      try {
        return file.read(target, offset, length);
      } catch (IOException failure) {
        throw piece.unreadable(failure);
      }
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}

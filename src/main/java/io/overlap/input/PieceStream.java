package io.overlap.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.Compression;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.spark.Codecs;
import io.overlap.spark.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.FSDataInputStream;

/** The whole lines of a piece of a text file, decompressed and as UTF-8, which is not checked. */
public final class PieceStream extends BulkInputStream {
  private static final Pattern OTHER_COMPRESSION =
      Pattern.compile("\\.(7z|br|deflate|lz4|lzma|lzo|rar|snappy|tar|tgz|xz|zip)$");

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
    checkCompression(piece);
    FSDataInputStream file = storage.fileSystem(piece.path()).open(piece.path());
    try {
      if (piece.start() > 0) {
        file.seek(piece.start() - 1);
      }
      // Reading the last piece to its very end also serves files that misreport their size.
      long end = piece.isLast() ? Long.MAX_VALUE : piece.endExclusive();
      var lines = new LineRange(new StoredBytes(file), piece.start(), end);
      firstLineOffset = lines.firstLineOffset();
      InputStream plain = Codecs.decompress(piece.compression(), lines);
      text = isUnconverted(encoding) ? plain : new Transcoder(plain, Charset.forName(encoding));
    } catch (IOException failure) {
      file.close();
      throw explain(failure);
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

  // Such bytes would pass for keys under --encoding bytes or --bad-records skip.
  private static void checkCompression(FilePiece piece) {
    if (OTHER_COMPRESSION.matcher(Compression.plainName(piece.path().getName())).find()) {
      throw new UsageException(
          "%s is an archive, or is compressed by other than gzip, bzip2 or zstd. Unpack it first."
              .formatted(Storage.display(piece.path())));
    }
  }

  private static boolean isUnconverted(String encoding) {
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

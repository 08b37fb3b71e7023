package io.overlap.input.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.files.BatchReader;
import io.overlap.input.files.FilePiece;
import io.overlap.input.files.ReadCounts;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Utf8;
import io.overlap.model.BadRecords;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.PushbackInputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The lines of one piece that are neither empty nor bad. Each line's state is its handle for {@link
 * #reject}, and at least eight bytes of the buffer follow its end.
 */
public final class LineReader implements BatchReader<KeyBatch> {
  private static final byte[] BOM = "\uFEFF".getBytes(UTF_8);

  private final Input input;
  private final LineLimit limit;
  private final ReadCounts counts;
  private final PieceStream stream;
  private final LineScanner scanner;
  private long linesBeforeBatch;
  private int linesInBatch;
  private boolean keepsEmptyLines;

  /** The longest line allowed, and the option that sets it. */
  public record LineLimit(int bytes, String option) {}

  public LineReader(
      Storage storage, FilePiece piece, Input input, LineLimit limit, ReadCounts counts)
      throws IOException {
    this.input = input;
    this.limit = limit;
    this.counts = counts;
    stream = new PieceStream(storage, piece, input.encoding(), counts);
    var text = new PushbackInputStream(stream, BOM.length);
    byte[] head = text.readNBytes(BOM.length);
    if (piece.start() > 0 || !Arrays.equals(head, BOM)) {
      text.unread(head);
    }
    scanner = new LineScanner(text, limit.bytes());
  }

  /** Makes this reader give empty lines too, and not count them as missing keys. */
  public LineReader keepingEmptyLines() {
    keepsEmptyLines = true;
    return this;
  }

  /** What is wrong with bytes that are not text in {@code encoding}, and the way out. */
  public static String notValid(String encoding) {
    return "not valid %s. Name the file's encoding with --encoding, such as windows-1252 or UTF-16"
        .formatted(encoding);
  }

  @Override
  public @Nullable KeyBatch next() throws IOException {
    KeyBatch lines = scanner.next();
    if (lines == null) {
      return null;
    }
    linesBeforeBatch += linesInBatch;
    linesInBatch = lines.size();
    counts.rows += linesInBatch;
    int last = linesInBatch - 1;
    boolean allValid =
        scanner.isAscii()
            || isText(lines.bytes(), lines.offset(0), lines.offset(last) + lines.length(last));

    int kept = 0;
    for (int i = 0; i < linesInBatch; i++) {
      int length = lines.length(i);
      if ((allValid && length > 0 && length <= limit.bytes()) || isKey(lines, i)) {
        lines.setState(i, i);
        lines.move(i, kept++);
      }
    }
    lines.truncate(kept);
    return lines;
  }

  /**
   * Stops the job at a line of the current batch, or counts it if bad records are skipped.
   *
   * @param line the line's state
   * @param problem what is wrong and the way out, to which skipping is added as another
   */
  public void reject(int line, String problem) {
    if (input.badRecords() == BadRecords.FAIL) {
      throw refusal(line, problem + ", or leave such lines out with --bad-records skip");
    }
    counts.badRecords++;
  }

  /** What stops the job at a line of the current batch, which is given by its state. */
  public UsageException refusal(int line, String problem) {
    return new UsageException(
        "%s: %s.".formatted(stream.place(linesBeforeBatch + line + 1), problem));
  }

  @Override
  public ReadCounts counts() {
    return counts;
  }

  @Override
  public void close() throws IOException {
    if (!input.encoding().equals(Input.RAW_BYTES)) {
      counts.zeroBytes += scanner.zeroBytes();
    }
    stream.close();
  }

  private boolean isKey(KeyBatch lines, int line) {
    int offset = lines.offset(line);
    int length = lines.length(line);
    if (length == 0) {
      counts.missingKeys += keepsEmptyLines ? 0 : 1;
      return keepsEmptyLines;
    } else if (length > limit.bytes()) {
      reject(
          line, "longer than %s. Raise %s".formatted(Sizes.format(limit.bytes()), limit.option()));
    } else if (!isText(lines.bytes(), offset, offset + length)) {
      reject(line, notValid(input.encoding()));
    } else {
      return true;
    }
    return false;
  }

  private boolean isText(byte[] bytes, int from, int toExclusive) {
    return input.encoding().equals(Input.RAW_BYTES) || Utf8.isValid(bytes, from, toExclusive);
  }
}

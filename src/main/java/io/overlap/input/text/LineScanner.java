package io.overlap.input.text;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Words;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream into lines at LF, CRLF and CR. Memory is bounded by the longest line allowed: a
 * longer one comes out as soon as it is seen, shortened but still too long, and its rest is passed
 * over.
 */
public final class LineScanner {
  private static final int STRIDE_BYTES = Long.SIZE;
  private static final int FIRST_BUFFER_BYTES = 4 << 10;
  // Small enough to stay in the cache from reading to hashing.
  private static final int USUAL_BUFFER_BYTES = 128 << 10;

  private final InputStream in;
  private final int maxLineBytes;
  private final KeyBatch lines = new KeyBatch();
  private final int[] controls = new int[KeyBatch.CAPACITY];
  // A stride of spare bytes follows the data, so that words can be read past any line's end.
  private byte[] buffer = new byte[FIRST_BUFFER_BYTES + STRIDE_BYTES];
  private int lineStart;
  private int scanned;
  private int filled;
  private int afterCarriageReturn = -1;
  // The bytes from this offset to the end of what was scanned are all ASCII.
  private int asciiFrom;
  private boolean passingLongLine;
  private long zeroBytes;

  public LineScanner(InputStream in, int maxLineBytes) {
    this.in = in;
    this.maxLineBytes = maxLineBytes;
  }

  /** The next lines in their order, empty ones included; at least one, or null at the end. */
  public @Nullable KeyBatch next() throws IOException {
    lines.borrow(buffer);
    while (lines.size() == 0) {
      if (scanned < filled) {
        cutLines(findControls());
      } else if (passingLongLine || filled - lineStart <= maxLineBytes) {
        if (!refill()) {
          return filled == 0 ? null : addUnendedLine();
        }
      } else {
        passingLongLine = true;
        return addUnendedLine();
      }
    }
    return lines;
  }

  /** Whether the current lines are known to be ASCII, which spares a pass to validate them. */
  boolean isAscii() {
    return asciiFrom <= lines.offset(0);
  }

  public long zeroBytes() {
    return zeroBytes;
  }

  private KeyBatch addUnendedLine() {
    lines.addSlice(lineStart, filled - lineStart);
    lineStart = filled;
    return lines;
  }

  /** Lists the offsets of bytes up to CR, a stride at a time, and returns how many there are. */
  private int findControls() {
    int count = 0;
    int at = scanned;
    long allWords = 0;
    for (; at < filled && count <= controls.length - STRIDE_BYTES; at += STRIDE_BYTES) {
      long found = 0;
      for (int i = 0; i < STRIDE_BYTES; i += Long.BYTES) {
        long word = Words.getLong(buffer, at + i);
        allWords |= word;
        found |= Words.gather(Words.bytesBelow(word, '\r' + 1)) << i;
      }
      // Four are written whether or not they exist, which spares a mispredicted branch a stride.
      int end = count + Long.bitCount(found);
      do {
        for (int i = 0; i < 4; i++) {
          controls[count + i] = at + Long.numberOfTrailingZeros(found);
          found &= found - 1;
        }
        count += 4;
      } while (count < end);
      count = end;
    }
    scanned = Math.min(at, filled);
    if ((allWords & Words.HIGH_BITS) != 0) {
      asciiFrom = scanned;
    }
    return count;
  }

  private void cutLines(int controlCount) {
    for (int i = 0; i < controlCount; i++) {
      int at = controls[i];
      byte control = buffer[at];
      if (control == '\n' || control == '\r') {
        if (passingLongLine) {
          passingLongLine = false;
        } else if (at != afterCarriageReturn || control == '\r') {
          lines.addSlice(lineStart, at - lineStart);
        }
        lineStart = at + 1;
        if (control == '\r') {
          afterCarriageReturn = lineStart;
        }
      } else if (control == 0) {
        zeroBytes++;
      }
    }
  }

  /** Moves the unfinished line to the front and reads more. Returns false at the stream's end. */
  private boolean refill() throws IOException {
    int capacity = buffer.length - STRIDE_BYTES;
    int kept = passingLongLine ? 0 : filled - lineStart;
    byte[] old = buffer;
    if (kept == capacity || (filled == capacity && capacity < USUAL_BUFFER_BYTES)) {
      capacity *= 2;
      buffer = new byte[capacity + STRIDE_BYTES];
      lines.borrow(buffer);
    }
    System.arraycopy(old, lineStart, buffer, 0, kept);
    afterCarriageReturn = afterCarriageReturn == filled ? 0 : -1;
    asciiFrom = Math.max(0, asciiFrom - (filled - kept));
    lineStart = 0;
    scanned = kept;
    filled = kept + in.readNBytes(buffer, kept, capacity - kept);
    Arrays.fill(buffer, filled, filled + STRIDE_BYTES, (byte) ' ');
    return filled > kept;
  }
}

package io.overlap.input.text;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;

/** The bytes of exactly those lines that start within a range of a stream, with their line ends. */
public final class LineRange extends BulkInputStream {
  private final BufferedInputStream in;
  private final long endExclusive;
  private final long firstLineOffset;
  private long position;
  private int lastByte = '\n';

  /** {@code stream} stands at the byte before {@code start}, or at 0. */
  public LineRange(InputStream stream, long start, long endExclusive) throws IOException {
    in = new BufferedInputStream(stream);
    this.endExclusive = endExclusive;
    position = start;
    if (start > 0) {
      lastByte = in.read();
      for (; position < endExclusive && !isAtLineStart(); position++) {
        lastByte = in.read();
      }
      if (position == endExclusive) {
        lastByte = -1;
      }
    }
    firstLineOffset = position;
  }

  public long firstLineOffset() {
    return firstLineOffset;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (position < endExclusive) {
      int count = in.read(target, offset, (int) Math.min(length, endExclusive - position));
      if (count > 0) {
        position += count;
        lastByte = target[offset + count - 1] & 0xFF;
      }
      return count;
    }
    int count = 0;
    while (count < length && !isAtLineStart() && (lastByte = in.read()) >= 0) {
      target[offset + count++] = (byte) lastByte;
    }
    return count == 0 && length > 0 ? -1 : count;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private boolean isAtLineStart() throws IOException {
    if (lastByte != '\r') {
      return lastByte == '\n' || lastByte < 0;
    }
    in.mark(1);
    int next = in.read();
    in.reset();
    return next != '\n';
  }
}

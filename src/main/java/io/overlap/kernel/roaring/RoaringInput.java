package io.overlap.kernel.roaring;

import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The bytes of a saved integer set, read on demand through one buffer. */
public final class RoaringInput {
  private static final int READ_AHEAD_BYTES = 64 << 10;

  /** Random access to a file. */
  public interface Bytes {
    void readFully(long position, byte[] into, int offset, int length) throws IOException;
  }

  private final String name;
  private final RoaringFormat format;
  private final long length;
  private final Bytes bytes;
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private long bufferStart;

  public RoaringInput(String name, RoaringFormat format, long length, Bytes bytes) {
    this.name = name;
    this.format = format;
    this.length = length;
    this.bytes = bytes;
  }

  RoaringFormat format() {
    return format;
  }

  long length() {
    return length;
  }

  /** A little-endian buffer whose next {@code count} bytes are those at {@code position}. */
  ByteBuffer at(long position, int count) throws IOException {
    requireBytes(position + count);
    if (position < bufferStart || position + count > bufferStart + buffer.limit()) {
      int wanted = (int) Math.min(Math.max(count, READ_AHEAD_BYTES), length - position);
      if (wanted > buffer.capacity()) {
        buffer = ByteBuffer.allocate(wanted).order(ByteOrder.LITTLE_ENDIAN);
      }
      // Nothing counts as buffered unless the read succeeds.
      buffer.limit(0);
      bytes.readFully(position, buffer.array(), 0, wanted);
      buffer.limit(wanted);
      bufferStart = position;
    }
    return buffer.position((int) (position - bufferStart));
  }

  void requireBytes(long end) {
    if (end > length) {
      throw damaged("it is cut short, at " + length + " bytes of at least " + end);
    }
  }

  UsageException damaged(String fault) {
    return refused(fault + ". Copy or build it again.");
  }

  /** A file with an unexpected start may be undamaged, but in the other Roaring format. */
  UsageException unrecognised() {
    RoaringFormat other =
        format == RoaringFormat.ROARING ? RoaringFormat.ROARING64 : RoaringFormat.ROARING;
    return refused(
        "it does not start as one. Sets are saved by overlap bitmap build. If it is a %s file, name it *.%s or give that as its format."
            .formatted(other, other));
  }

  private UsageException refused(String reason) {
    return new UsageException(name + " is not a valid " + format + " file: " + reason);
  }
}

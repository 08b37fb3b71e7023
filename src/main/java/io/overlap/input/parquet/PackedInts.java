package io.overlap.input.parquet;

import io.overlap.kernel.keys.Varints;
import io.overlap.kernel.keys.Words;
import java.io.IOException;
import java.util.Arrays;

/**
 * Reads Parquet's encoding of levels and dictionary indexes: runs that each either repeat one value
 * or pack several into so many bits each.
 */
final class PackedInts {
  private byte[] bytes = new byte[0];
  private int at;
  private int end;
  private int width;
  private long leftInRun;
  private boolean isPacked;
  private int repeated;
  private long bit;

  void open(byte[] page, int start, int endExclusive, int bits) {
    bytes = page;
    at = start;
    end = endExclusive;
    width = bits;
    // Values of no bits are all 0, whatever runs the page has.
    leftInRun = bits == 0 ? Integer.MAX_VALUE : 0;
    isPacked = false;
    repeated = 0;
  }

  /** Skips the next {@code count} values if they are a repeat of {@code value}, and says so. */
  boolean skipsRepeats(int value, int count) throws IOException {
    startRun();
    boolean areRepeats = !isPacked && repeated == value && leftInRun >= count;
    leftInRun -= areRepeats ? count : 0;
    return areRepeats;
  }

  void read(int[] values, int count) throws IOException {
    for (int done = 0; done < count; ) {
      startRun();
      int until = (int) Math.min(count, done + leftInRun);
      if (isPacked) {
        unpack(values, done, until);
      } else {
        Arrays.fill(values, done, until, repeated);
      }
      leftInRun -= until - done;
      done = until;
    }
  }

  private void unpack(int[] values, int from, int until) throws IOException {
    // A writer may leave out the padding of the last run.
    ChunkPages.check(
        bit + (long) (until - from) * width <= 8L * end, "a run passes its page's end");
    long mask = (1L << width) - 1;
    long next = bit;
    for (int i = from; i < until; i++, next += width) {
      values[i] = (int) ((Words.getLong(bytes, (int) (next >>> 3)) >>> (next & 7)) & mask);
    }
    bit = next;
  }

  private void startRun() throws IOException {
    while (leftInRun == 0) {
      ChunkPages.check(at < end && width <= Integer.SIZE, "a page has too few values");
      long header = Varints.get(bytes, at) & 0xFFFFFFFFL;
      at = Varints.endOf(bytes, at);
      isPacked = (header & 1) == 1;
      leftInRun = (header >>> 1) * (isPacked ? 8 : 1);
      long runBytes = isPacked ? leftInRun / 8 * width : (width + 7) / 8;
      ChunkPages.check(at + (isPacked ? 0 : runBytes) <= end, "a run passes its page's end");
      bit = 8L * at;
      repeated = isPacked ? 0 : (int) (Words.getLong(bytes, at) & ((1L << (8 * runBytes)) - 1));
      at = (int) Math.min(end, at + runBytes);
    }
  }
}

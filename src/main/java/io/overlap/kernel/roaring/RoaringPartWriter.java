package io.overlap.kernel.roaring;

import static io.overlap.kernel.roaring.RoaringContainer.LOW_BITS;
import static io.overlap.kernel.roaring.RoaringContainer.MAX_ARRAY_VALUES;
import static io.overlap.kernel.roaring.RoaringContainer.SPAN;
import static io.overlap.kernel.roaring.RoaringContainer.WORDS;

import io.overlap.kernel.keys.BitArrays;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.kernel.keys.ValueSink;
import io.overlap.model.RoaringFormat;
import io.overlap.model.internal.Formats;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Encodes ascending values as Roaring containers, each in its smallest form, for {@link
 * RoaringAssembler} to join into a file. A part is a few whole little-endian records:
 *
 * <pre>| long key | int cardinality | short payload bytes | short 1 if runs | payload |</pre>
 */
public final class RoaringPartWriter implements ValueSink {
  static final int RECORD_HEADER_BYTES = 16;

  private final RoaringFormat format;
  private final Consumer<byte[]> parts;
  private final ByteBuffer records = ByteBuffer.allocate(128 << 10).order(ByteOrder.LITTLE_ENDIAN);

  // The container that single values are being gathered in.
  private final char[] lows = new char[SPAN];
  private final long[] gatheredWords = new long[WORDS];
  private long gatheredKey;
  private int gathered;

  /** A writer that refuses any value that {@code format} cannot hold. */
  public RoaringPartWriter(RoaringFormat format, Consumer<byte[]> parts) {
    this.format = format;
    this.parts = parts;
  }

  /** Adds a value that is greater than all before it. */
  public void add(long value) {
    if (value >> LOW_BITS != gatheredKey) {
      Formats.requireRoomFor(format, value, "the result");
      writeGathered();
      gatheredKey = value >> LOW_BITS;
    }
    lows[gathered++] = (char) value;
  }

  @Override
  public void add(ValueBatch values) {
    for (int i = 0; i < values.size(); i++) {
      add(values.values()[i]);
    }
  }

  /** Adds a whole container, whose key is greater than all before it, from its bits. */
  @Override
  public void addContainer(long key, long[] words) {
    writeGathered();
    writeWords(key, words);
  }

  /** Emits the last part. */
  @Override
  public void finish() {
    writeGathered();
    flush();
  }

  private void writeGathered() {
    int runs = 0;
    for (int i = 0; i < gathered; i++) {
      runs += i == 0 || lows[i] != lows[i - 1] + 1 ? 1 : 0;
    }
    if (gathered > MAX_ARRAY_VALUES || prefersRuns(gathered, runs)) {
      Arrays.fill(gatheredWords, 0);
      for (int i = 0; i < gathered; i++) {
        gatheredWords[lows[i] >>> 6] |= 1L << lows[i];
      }
      writeWords(gatheredKey, gatheredWords);
    } else if (gathered > 0) {
      startRecord(gatheredKey, gathered, runs);
      for (int i = 0; i < gathered; i++) {
        records.putChar(lows[i]);
      }
    }
    gathered = 0;
  }

  private void writeWords(long key, long[] words) {
    int cardinality = BitArrays.count(words, 0, WORDS);
    if (cardinality == 0) {
      return;
    }
    Formats.requireRoomFor(format, (key << LOW_BITS) + BitArrays.nextSet(words, 0), "the result");
    int runs = countRuns(words);
    startRecord(key, cardinality, runs);
    if (prefersRuns(cardinality, runs)) {
      putRuns(words, runs);
    } else if (cardinality > MAX_ARRAY_VALUES) {
      records.asLongBuffer().put(words);
      records.position(records.position() + WORDS * Long.BYTES);
    } else {
      for (int i = 0; i < WORDS; i++) {
        for (long rest = words[i]; rest != 0; rest &= rest - 1) {
          records.putChar((char) (i * 64 + Long.numberOfTrailingZeros(rest)));
        }
      }
    }
  }

  private void putRuns(long[] words, int runs) {
    records.putChar((char) runs);
    int end = 0;
    for (int i = 0; i < runs; i++) {
      int first = BitArrays.nextSet(words, end);
      end = BitArrays.nextClear(words, first);
      records.putChar((char) first).putChar((char) (end - first - 1));
    }
  }

  /** A run starts at each set bit whose lower neighbour is clear. */
  private static int countRuns(long[] words) {
    int runs = 0;
    long carry = 0;
    for (int i = 0; i < WORDS; i++) {
      runs += Long.bitCount(words[i] & ~(words[i] << 1 | carry));
      carry = words[i] >>> 63;
    }
    return runs;
  }

  private static boolean prefersRuns(int cardinality, int runs) {
    return RoaringContainer.runBytes(runs) < RoaringContainer.plainBytes(cardinality);
  }

  private void startRecord(long key, int cardinality, int runs) {
    int bytes = Math.min(RoaringContainer.runBytes(runs), RoaringContainer.plainBytes(cardinality));
    if (records.remaining() < RECORD_HEADER_BYTES + bytes) {
      flush();
    }
    records.putLong(key).putInt(cardinality).putChar((char) bytes);
    records.putChar((char) (prefersRuns(cardinality, runs) ? 1 : 0));
  }

  private void flush() {
    if (records.position() > 0) {
      parts.accept(Arrays.copyOf(records.array(), records.position()));
      records.clear();
    }
  }
}

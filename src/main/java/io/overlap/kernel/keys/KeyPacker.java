package io.overlap.kernel.keys;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Packs keys into one open block per bucket, all in one array of fixed size.
 *
 * <p>A packed key is {@code | length | bytes |}, the length a varint. All keys of a block have one
 * state or, under {@link #OWN_STATES}, each is followed by a 4-byte state. Its count, if it has
 * one, comes next, as a varint, and then any rank as {@code | length | bytes |}.
 */
public final class KeyPacker {
  public static final int OWN_STATES = 0;

  // Larger blocks save nothing more on per-block work, and push the open ones out of the cache.
  private static final int MAX_BLOCK_BYTES = 32 << 10;
  private static final int MAX_LENGTH_BYTES = 5;

  // Room for a rank's length, and for writing a short rank as a whole word.
  private static final int RANK_OVERHEAD_BYTES = Long.BYTES;

  /** Whether packed keys have counts. A block does not say, so its reader must know. */
  public enum Layout {
    PLAIN,
    WITH_COUNTS,
    /** Each has a count and a rank. */
    WITH_RANKS
  }

  private final boolean hasCounts;
  private final boolean hasRanks;
  private final int state;
  private final int blockBytes;
  private final byte[] openBlocks;
  private final int[] filledBytes;
  private int nextToFlush;

  /** A packer that allocates {@link #memoryBytes} for the same two arguments. */
  public KeyPacker(int buckets, long budgetBytes, int state, Layout layout) {
    hasCounts = layout != Layout.PLAIN;
    hasRanks = layout == Layout.WITH_RANKS;
    this.state = state;
    blockBytes = blockBytes(buckets, budgetBytes);
    openBlocks = new byte[Math.multiplyExact(buckets, blockBytes)];
    filledBytes = new int[buckets];
  }

  public static long memoryBytes(int buckets, long budgetBytes) {
    return (long) buckets * (blockBytes(buckets, budgetBytes) + Integer.BYTES);
  }

  private static int blockBytes(int buckets, long budgetBytes) {
    return (int) Math.max(0, Math.min(MAX_BLOCK_BYTES, budgetBytes / buckets - Integer.BYTES));
  }

  /** Adds key {@code i} to bucket {@code buckets[i]}, handing over each block that fills up. */
  public void add(KeyBatch keys, int[] buckets, Consumer<Block> full) {
    int overheadBytes =
        MAX_LENGTH_BYTES
            + (state == OWN_STATES ? Integer.BYTES : 0)
            + (hasCounts ? Varints.MAX_BYTES : 0);
    for (int i = 0; i < keys.size(); i++) {
      int bucket = buckets[i];
      int mostBytes =
          keys.length(i)
              + overheadBytes
              + (hasRanks ? RANK_OVERHEAD_BYTES + keys.rankLength(i) : 0);
      if (mostBytes > blockBytes - filledBytes[bucket]) {
        if (filledBytes[bucket] > 0) {
          full.accept(take(bucket));
        }
        if (mostBytes > blockBytes) {
          byte[] alone = new byte[mostBytes];
          full.accept(new Block(bucket, state, Arrays.copyOf(alone, pack(keys, i, alone, 0))));
          continue;
        }
      }
      int start = bucket * blockBytes;
      filledBytes[bucket] = pack(keys, i, openBlocks, start + filledBytes[bucket]) - start;
    }
  }

  /** The next part-filled block, or null when none is left. Keys may then be added again. */
  public @Nullable Block flushNext() {
    while (nextToFlush < filledBytes.length) {
      if (filledBytes[nextToFlush++] > 0) {
        return take(nextToFlush - 1);
      }
    }
    nextToFlush = 0;
    return null;
  }

  private Block take(int bucket) {
    int start = bucket * blockBytes;
    byte[] bytes = Arrays.copyOfRange(openBlocks, start, start + filledBytes[bucket]);
    filledBytes[bucket] = 0;
    return new Block(bucket, state, bytes);
  }

  private int pack(KeyBatch keys, int index, byte[] target, int position) {
    int length = keys.length(index);
    position = Varints.put(length, target, position);
    // Digests are copied as words, which is quicker than a call.
    if (hasRanks && length == 2 * Long.BYTES) {
      Words.putLong(target, position, Words.getLong(keys.bytes(), keys.offset(index)));
      Words.putLong(
          target,
          position + Long.BYTES,
          Words.getLong(keys.bytes(), keys.offset(index) + Long.BYTES));
    } else {
      System.arraycopy(keys.bytes(), keys.offset(index), target, position, length);
    }
    position += length;
    if (state == OWN_STATES) {
      Words.putInt(target, position, keys.state(index));
      position += Integer.BYTES;
    }
    position = hasCounts ? Varints.put(keys.counts()[index], target, position) : position;
    return hasRanks ? putRank(keys, index, target, position) : position;
  }

  private static int putRank(KeyBatch keys, int index, byte[] target, int position) {
    int length = keys.rankLength(index);
    int start = Varints.put(length, target, position);
    int offset = keys.rankOffset(index);
    if (length > 0 && length <= Long.BYTES && offset <= keys.bytes().length - Long.BYTES) {
      Words.putLong(target, start, Words.getLong(keys.bytes(), offset));
    } else {
      System.arraycopy(keys.bytes(), offset, target, start, length);
    }
    return start + length;
  }
}

package io.overlap.kernel.keys;

import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Reads blocks that a {@link KeyPacker} made as batches of keys with their states. */
public final class KeyUnpacker {
  private final Iterator<Block> blocks;
  private final KeyBatch keys = new KeyBatch();
  private Block block = new Block(0, new byte[0]);
  private int position;

  private final long @Nullable [] counts;
  private final long @Nullable [] rankLength;

  public KeyUnpacker(Iterator<Block> blocks) {
    this(blocks, KeyPacker.Layout.PLAIN);
  }

  public KeyUnpacker(Iterator<Block> blocks, KeyPacker.Layout layout) {
    counts = layout == KeyPacker.Layout.PLAIN ? null : keys.withCounts();
    rankLength = layout == KeyPacker.Layout.WITH_RANKS ? new long[1] : null;
    this.blocks = blocks;
  }

  /** The next keys, all of one block, or null at the end. */
  public @Nullable KeyBatch next() {
    while (position == block.bytes().length) {
      if (!blocks.hasNext()) {
        return null;
      }
      block = blocks.next();
      position = 0;
    }
    keys.borrow(block.bytes());
    position = unpack(block.bytes(), block.keyState(), position);
    return keys;
  }

  private int unpack(byte[] bytes, int state, int at) {
    for (int i = 0; i < KeyBatch.CAPACITY && at < bytes.length; i++) {
      byte part = bytes[at++];
      int length = part & 0x7F;
      for (int shift = 7; part < 0; shift += 7) {
        part = bytes[at++];
        length |= (part & 0x7F) << shift;
      }
      keys.addSlice(at, length);
      at += length;
      if (state == KeyPacker.OWN_STATES) {
        keys.setState(i, Words.getInt(bytes, at));
        at += Integer.BYTES;
      } else {
        keys.setState(i, state);
      }
      if (counts != null) {
        at = unpackCount(bytes, at, counts, i);
      }
      if (rankLength != null) {
        at = unpackCount(bytes, at, rankLength, 0);
        keys.setRank(i, at, (int) rankLength[0]);
        at += (int) rankLength[0];
      }
    }
    return at;
  }

  private static int unpackCount(byte[] bytes, int at, long[] counts, int index) {
    byte part = bytes[at++];
    long count = part & 0x7F;
    for (int shift = 7; part < 0; shift += 7) {
      part = bytes[at++];
      count |= (part & 0x7FL) << shift;
    }
    counts[index] = count;
    return at;
  }
}

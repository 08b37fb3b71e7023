package io.overlap.kernel.keys;

import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Reads blocks that a {@link KeyPacker} made as batches of keys with their states. */
public final class KeyUnpacker {
  private final Iterator<Block> blocks;
  private final KeyBatch keys = new KeyBatch();
  private Block block = new Block(0, new byte[0]);
  private int position;

  public KeyUnpacker(Iterator<Block> blocks) {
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
    }
    return at;
  }
}

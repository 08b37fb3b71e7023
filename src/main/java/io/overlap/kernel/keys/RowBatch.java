package io.overlap.kernel.keys;

/**
 * Rows with their keys: entry i of {@link #keys} is the key of entry i of {@link #rows}. A missing
 * key is empty. Its producer reuses it as it would a {@link KeyBatch}.
 */
public final class RowBatch {
  private final KeyBatch keys = new KeyBatch();
  private final KeyBatch rows = new KeyBatch();

  public int size() {
    return rows.size();
  }

  public KeyBatch keys() {
    return keys;
  }

  /** Each row's bytes: those of Spark's {@code UnsafeRow}, unless its producer says otherwise. */
  public KeyBatch rows() {
    return rows;
  }

  /** A copy that Spark can keep. Each row follows any rank and its key. */
  public Block pack() {
    var packed = new KeyBuffer();
    for (int i = 0; i < size(); i++) {
      if (keys.hasRanks()) {
        // A negative length marks a rank.
        append(keys, keys.rankOffset(i), keys.rankLength(i), ~keys.rankLength(i), packed);
      }
      append(keys, keys.offset(i), keys.length(i), keys.length(i), packed);
      append(rows, rows.offset(i), rows.length(i), rows.length(i), packed);
    }
    return new Block(0, size(), packed.toByteArray());
  }

  /** Makes this the batch that {@code block} was packed from. */
  public RowBatch unpack(Block block) {
    keys.borrow(block.bytes());
    rows.borrow(block.bytes());
    for (int i = 0, at = 0; i < block.rowCount(); i++) {
      int rankLength = ~Words.getInt(block.bytes(), at);
      if (rankLength >= 0) {
        keys.setRank(i, at + Integer.BYTES, rankLength);
        at += Integer.BYTES + rankLength;
      }
      at = addSliceAt(addSliceAt(at, keys), rows);
    }
    return this;
  }

  private static void append(
      KeyBatch entries, int offset, int length, int header, KeyBuffer packed) {
    int start = packed.extend(Integer.BYTES);
    Words.putInt(packed.bytes(), start, header);
    packed.append(entries.bytes(), offset, length);
  }

  private static int addSliceAt(int at, KeyBatch entries) {
    int length = Words.getInt(entries.bytes(), at);
    entries.addSlice(at + Integer.BYTES, length);
    return at + Integer.BYTES + length;
  }
}

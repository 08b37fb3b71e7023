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

  /** Each row as the bytes of Spark's {@code UnsafeRow}. */
  public KeyBatch rows() {
    return rows;
  }

  /** A copy that Spark can keep. Each row follows its key. */
  public Block pack() {
    var packed = new KeyBuffer();
    for (int i = 0; i < size(); i++) {
      append(keys, i, packed);
      append(rows, i, packed);
    }
    return new Block(0, size(), packed.toByteArray());
  }

  /** Makes this the batch that {@code block} was packed from. */
  public RowBatch unpack(Block block) {
    keys.borrow(block.bytes());
    rows.borrow(block.bytes());
    for (int i = 0, at = 0; i < block.rowCount(); i++) {
      at = addSliceAt(addSliceAt(at, keys), rows);
    }
    return this;
  }

  private static void append(KeyBatch entries, int index, KeyBuffer packed) {
    int start = packed.extend(Integer.BYTES);
    Words.putInt(packed.bytes(), start, entries.length(index));
    packed.append(entries.bytes(), entries.offset(index), entries.length(index));
  }

  private static int addSliceAt(int at, KeyBatch entries) {
    int length = Words.getInt(entries.bytes(), at);
    entries.addSlice(at + Integer.BYTES, length);
    return at + Integer.BYTES + length;
  }
}

package io.overlap.kernel;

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
}

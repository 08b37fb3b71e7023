package io.overlap.output;

import java.io.Serializable;

/** Whole records as they will stand in a file or on a stream. Its array is never reused. */
public final class Chunk implements Serializable {
  private static final long serialVersionUID = 1L;

  private final long records;
  private final byte[] bytes;

  public Chunk(long records, byte[] bytes) {
    this.records = records;
    this.bytes = bytes;
  }

  public long records() {
    return records;
  }

  public byte[] bytes() {
    return bytes;
  }
}

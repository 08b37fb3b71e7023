package io.overlap.output.format;

import java.io.Serializable;

/** Whole records as they will be written to a file or on a stream. Its array is never reused. */
public final class Chunk implements Serializable {
  private static final long serialVersionUID = 1L;

  private final long records;
  private final byte[] bytes;
  private final String folder;

  public Chunk(long records, byte[] bytes) {
    this(records, bytes, "");
  }

  Chunk(long records, byte[] bytes, String folder) {
    this.records = records;
    this.bytes = bytes;
    this.folder = folder;
  }

  /** The records' partition folder, such as {@code day=2026-01-31}; empty if there is none. */
  String folder() {
    return folder;
  }

  long records() {
    return records;
  }

  int size() {
    return bytes.length;
  }

  byte[] bytes() {
    return bytes;
  }
}

package io.overlap.generator;

import java.util.Locale;

/** What generated keys look like. */
public enum Keys {
  /** Three to nine words, some not ASCII, 30 bytes a line on average. */
  QUERIES,
  /** 200 bytes a line, of which only the last 16 tell most keys apart. */
  URLS,
  /** Random unsigned 32-bit integers. */
  INTEGERS,
  /** Every integer from 0 up to the number of distinct keys. */
  DENSE,
  /** Integers on both sides of zero, about 100,000 apart. */
  SPARSE,
  /** Integers close together and far from zero, like timestamps in nanoseconds. */
  BAND,
  /** Random signed 64-bit integers. */
  RANDOM64,
  /** Random unsigned 32-bit integers, one of which makes up all the duplicates. */
  HOT;

  public boolean areIntegers() {
    return this != QUERIES && this != URLS;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

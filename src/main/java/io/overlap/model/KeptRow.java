package io.overlap.model;

/**
 * Which of a key's rows {@code dedupe} keeps. Rows are in order of input, file path and place in
 * the file.
 */
public enum KeptRow {
  /** The earliest. */
  FIRST,
  /** The latest. */
  LAST
}

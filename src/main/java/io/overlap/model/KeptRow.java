package io.overlap.model;

/**
 * Which of a key's rows {@code dedupe} keeps. Rows are in order of any {@linkplain
 * DedupeOptions#withOrderBy ordering values}, and then of input, file path and place in the file.
 */
public enum KeptRow {
  /** The lowest or earliest. */
  FIRST,
  /** The highest or latest. */
  LAST
}

package io.overlap.model;

/** What to do with a record that cannot be read as a key. */
public enum BadRecords {
  /** Stop the job, naming the file and the place. */
  FAIL,
  /** Leave the record out, count it, and warn. */
  SKIP
}

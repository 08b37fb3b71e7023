package io.overlap.input.files;

import java.io.Serializable;

/** What a reader saw. */
public final class ReadCounts implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Every record, missing and bad ones included. */
  public long rows;

  public long missingKeys;
  public long badRecords;

  /** Of the missing keys, those of blank lines that give no row either. */
  public long blankLines;

  /** Lines that are no record, and so are not among the rows: repeats of a CSV file's header. */
  public long droppedHeaders;

  /** The lines above a header, which are not among the rows. */
  public long droppedTitles;

  /** Lines of nothing but blanks and separators, which are not among the rows. */
  public long droppedBlanks;

  /** Keys with a blank at either end. */
  public long paddedKeys;

  /** Zero bytes in text: valid, but typical of UTF-16 that is read as something else. */
  public long zeroBytes;

  /** A sum of hashes or checksums that covers all that was read. */
  public long fingerprint;

  /** Whether that sum is of the keys' hashes, and not of the stored bytes' checksums. */
  public boolean hashesKeys;

  public long droppedLines() {
    return droppedHeaders + droppedTitles + droppedBlanks;
  }

  public void add(ReadCounts other) {
    rows += other.rows;
    missingKeys += other.missingKeys;
    badRecords += other.badRecords;
    blankLines += other.blankLines;
    droppedHeaders += other.droppedHeaders;
    droppedTitles += other.droppedTitles;
    droppedBlanks += other.droppedBlanks;
    paddedKeys += other.paddedKeys;
    zeroBytes += other.zeroBytes;
    fingerprint += other.fingerprint;
  }
}

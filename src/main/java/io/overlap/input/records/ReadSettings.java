package io.overlap.input.records;

import java.io.Serializable;

/** What holds for reading every input of a run. */
public final class ReadSettings implements Serializable {
  private static final long serialVersionUID = 1L;

  private final int maxKeyBytes;
  private final int maxRecordBytes;
  private final boolean integers;
  private final boolean comparesRows;

  public ReadSettings(int maxKeyBytes, int maxRecordBytes, boolean integers) {
    this(maxKeyBytes, maxRecordBytes, integers, false);
  }

  public ReadSettings(int maxKeyBytes, int maxRecordBytes, boolean integers, boolean comparesRows) {
    this.comparesRows = comparesRows;
    this.maxKeyBytes = maxKeyBytes;
    this.maxRecordBytes = maxRecordBytes;
    this.integers = integers;
  }

  public int maxKeyBytes() {
    return maxKeyBytes;
  }

  public int maxRecordBytes() {
    return maxRecordBytes;
  }

  /** Whether inputs that name no key get a {@link RowKey}. */
  public boolean comparesRows() {
    return comparesRows;
  }

  /** Whether keys in text are read as integers. */
  public boolean integers() {
    return integers;
  }
}

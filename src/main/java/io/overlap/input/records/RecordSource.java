package io.overlap.input.records;

import java.util.List;

/** The records of one input, in some format. Opening one reads no more than its columns need. */
public interface RecordSource {
  /** Its columns: at least those that were asked for when it was opened, if it has them. */
  Columns columns();

  /** A scan of as few columns as give the query's key. It reads nothing yet. */
  RecordScan keys(Query query);

  /** A scan of whole rows, each with its key. */
  RecordScan rows(Query query);

  /** What was assumed in reading it, in sentences for the summary. */
  default List<String> notes() {
    return List.of();
  }
}

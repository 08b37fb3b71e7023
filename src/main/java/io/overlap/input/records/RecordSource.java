package io.overlap.input.records;

import io.overlap.input.files.InputFiles;
import io.overlap.spark.rows.TablePlaces;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;

/** The records of one input, in some format. Opening one reads no more than its columns need. */
public interface RecordSource {
  /** The input's columns: at least those that were asked for when it was opened, if it has them. */
  Columns columns();

  /**
   * A scan of as few columns as give the query's key. It reads nothing yet. Its partitions are
   * those of {@link #rows}.
   */
  RecordScan keys(Query query);

  /** The input's whole rows in their columns, each with its key. */
  Rows rows(Query query);

  /**
   * The input's rows, each with its key. Columns that are not wanted may be left out and unread.
   */
  default Rows rows(Query query, Predicate<String> isWanted) {
    return rows(query);
  }

  /**
   * The input's records as they are written, if they can be copied to a file of the same format.
   * With any columns {@code beside}, each row is the record followed by those columns.
   */
  default Optional<Rows> rowsAsWritten(Query query, List<String> beside) {
    return Optional.empty();
  }

  /** This source as a {@link KeySource}, if its records are nothing but keys. */
  default Optional<KeySource> asKeys() {
    return Optional.empty();
  }

  /** Makes all its scans follow the paths of its files from now on, if they do not already. */
  default void readInPathOrder() {}

  /**
   * About how many splits there would be, if making the readers would itself read data; otherwise
   * empty.
   */
  default OptionalInt splitsIfCuttingReads(int wanted) {
    return OptionalInt.empty();
  }

  /**
   * Lets its readers guess where records start. Nothing that comes of them, an error included, may
   * then be shown before {@link #isMiscut} has denied that a guess was wrong.
   */
  default void guessCuts() {}

  /** Whether a guess was wrong. It runs Spark jobs unless all splits were read to their end. */
  default boolean isMiscut(int wantedSplits, int splitsRead) {
    return false;
  }

  /** Throws if a file is not as it was listed, unless its readers have checked that already. */
  default void checkFilesUnchanged() {}

  /** False if it holds nothing, not even the names of its columns. */
  default boolean hasColumns() {
    return true;
  }

  /** Whether its columns' names come from a line that may as well be a record. */
  default boolean hasDoubtfulNames() {
    return false;
  }

  /** The files that Spark found behind it, if Overlap did not list them. */
  default Optional<InputFiles> scannedFiles() {
    return Optional.empty();
  }

  /** The catalogs' tables behind it. */
  default TablePlaces tables() {
    return TablePlaces.NONE;
  }

  /** What was assumed in reading it, in sentences for the summary. */
  default List<String> notes() {
    return List.of();
  }
}

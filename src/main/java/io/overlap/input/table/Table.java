package io.overlap.input.table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** An opened input that has columns. */
interface Table {
  /** Its columns: at least those that were asked for when it was opened, if it has them. */
  StructType columns();

  /** Whether the input itself names the columns, so that they can pair with others by name. */
  default boolean hasColumnNames() {
    return true;
  }

  /** How the header of CSV spells the name of each column. */
  default Map<String, byte[]> headerCells() {
    return Map.of();
  }

  default Optional<Character> delimiter() {
    return Optional.empty();
  }

  /** What was assumed in reading it, in sentences for the summary. */
  default List<String> notes() {
    return List.of();
  }

  /** The header of CSV as a row, if nothing but its place says that it is one. */
  default Optional<InternalRow> unconfirmedHeader() {
    return Optional.empty();
  }

  /**
   * Refuses a key column that is stored as bytes and may be text.
   *
   * @param meetsText whether it matters for the key's column at an index
   */
  default void checkBinaryKey(Query query, IntPredicate meetsText) {}

  /** A reading of as few columns as give the query's key. */
  Reading keys(Query query);

  /** A reading of whole rows. */
  Reading rows(Query query);

  /** A reading of JSON Lines whose row is each line, then the columns {@code beside}. */
  default Optional<Reading> jsonLines(Query query, List<String> beside) {
    return Optional.empty();
  }
}

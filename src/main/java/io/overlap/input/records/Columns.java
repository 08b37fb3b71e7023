package io.overlap.input.records;

import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/**
 * The columns of an input.
 *
 * @param areNamed whether the input itself names them, so that they can pair with others by name
 * @param delimiter the character between the cells of CSV
 * @param headerCells how the header of CSV spells each name
 */
public record Columns(
    StructType schema,
    boolean areNamed,
    Optional<Character> delimiter,
    Map<String, byte[]> headerCells) {
  /** Whether a record with these columns can be copied into a file with {@code other}. */
  public boolean isLaidOutLike(Columns other) {
    return schema.equals(other.schema)
        && areNamed == other.areNamed
        && delimiter.equals(other.delimiter);
  }

  public static Columns named(StructType schema) {
    return new Columns(schema, true, Optional.empty(), Map.of());
  }

  public static Columns unnamed(StructType schema) {
    return new Columns(schema, false, Optional.empty(), Map.of());
  }
}

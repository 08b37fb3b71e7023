package io.overlap.model.internal;

import io.overlap.model.UsageException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The columns of a key, in the order in which they are compared and written. */
public final class KeySchema implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The key of a text input: one string column, {@code key}. */
  public static final KeySchema TEXT = of(List.of(KeyColumn.of("key", KeyColumn.Type.STRING)));

  /** The key of an input of bare integers: one long column, {@code key}. */
  public static final KeySchema INTEGER = of(List.of(KeyColumn.of("key", KeyColumn.Type.LONG)));

  private final KeyColumn[] columns;

  private KeySchema(KeyColumn[] columns) {
    this.columns = columns;
  }

  /** A key of at least one column. */
  public static KeySchema of(List<KeyColumn> columns) {
    if (columns.isEmpty()) {
      throw new IllegalArgumentException("A key has at least one column");
    }
    return new KeySchema(columns.toArray(KeyColumn[]::new));
  }

  /**
   * The key of a result over inputs with these keys. Names are the first input's. A column keeps
   * its type where all inputs agree on it, takes the widest of integer types, and is otherwise a
   * string.
   *
   * @throws UsageException if the keys differ in their number of columns
   */
  public static KeySchema common(List<KeySchema> keys) {
    return keys.stream().reduce(KeySchema::widenedFor).orElseThrow();
  }

  private KeySchema widenedFor(KeySchema other) {
    if (size() != other.size()) {
      throw new UsageException(
          ("The key %s cannot be compared with the key %s, which has another number of columns."
                  + " Choose the columns with --key, or with --left-key and --right-key.")
              .formatted(names(), other.names()));
    }
    return of(
        IntStream.range(0, size()).mapToObj(i -> column(i).widenedFor(other.column(i))).toList());
  }

  /** The number of columns. */
  public int size() {
    return columns.length;
  }

  /** The column at {@code index}, counted from 0. */
  public KeyColumn column(int index) {
    return columns[index];
  }

  /** All columns. */
  public List<KeyColumn> columns() {
    return List.of(columns);
  }

  /** The names of all columns. */
  public List<String> names() {
    return columns().stream().map(KeyColumn::name).toList();
  }

  /** Whether the key is one column of an integer type, which the bitmap method can take. */
  public boolean isInteger() {
    return size() == 1 && columns[0].type().isInteger();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeySchema schema && columns().equals(schema.columns());
  }

  @Override
  public int hashCode() {
    return columns().hashCode();
  }

  @Override
  public String toString() {
    return columns().toString();
  }
}

package io.overlap.input;

import io.overlap.input.csv.DelimitedSource;
import io.overlap.input.integers.RoaringSource;
import io.overlap.input.records.Query;
import io.overlap.input.table.ColumnarSource;
import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import java.util.List;
import java.util.Optional;

/** Finds inputs that have two readings, where the job's other inputs make the answers differ. */
final class Ambiguities {
  private Ambiguities() {}

  /**
   * Refuses a key of bytes that look like text. Those that meet only each other match either way.
   */
  static void checkBinaryKeys(List<Source> sources) {
    for (Source source : sources) {
      if (source.records() instanceof ColumnarSource files) {
        files.checkBinaryKey(
            source.query(),
            column ->
                sources.size() == 1
                    || !sources.stream().allMatch(other -> isBinary(other.key(), column)));
      }
    }
  }

  /** What the other {@code sources} need to be checked of the keys of {@code source}. */
  static List<KeyCheck> checksOf(Source source, List<Source> sources) {
    return sources.stream()
        .filter(other -> !other.equals(source))
        .flatMap(other -> checkFor(other, source).stream())
        .toList();
  }

  private static Optional<KeyCheck> checkFor(Source doubtful, Source read) {
    Query query = doubtful.query();
    if (doubtful.records() instanceof RoaringSource set
        && set.mayBeUnsigned()
        && query.input().keyExpression().isEmpty()
        && !read.key().isInteger()) {
      return Optional.of(KeyCheck.notUnsigned(doubtful.name(), read.name()));
    }
    if (doubtful.records() instanceof DelimitedSource csv
        && query.takesAllColumns()
        && !query.hasSql()) {
      return csv.unconfirmedHeader()
          .map(header -> KeyCheck.notHeader(doubtful.keyOf(header), doubtful.name(), read.name()));
    }
    return Optional.empty();
  }

  private static boolean isBinary(KeySchema key, int column) {
    return column < key.size() && key.column(column).type() == KeyColumn.Type.BINARY;
  }
}

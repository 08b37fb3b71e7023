package io.overlap.input.table;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;

/**
 * A feed whose first {@code rowWidth} fields are the input's row, and whose key may be among those
 * or follow them.
 */
record Reading(Feed feed, int rowWidth, List<Integer> keyOrdinals) {
  /** A reading in which all fields after the row's are the key. */
  static Reading keyLast(Feed feed, int rowWidth) {
    return new Reading(
        feed, rowWidth, IntStream.range(rowWidth, feed.schema().length()).boxed().toList());
  }

  StructType rowSchema() {
    return new StructType(Arrays.copyOf(feed.schema().fields(), rowWidth));
  }
}

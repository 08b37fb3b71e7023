package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.Normalization;
import io.overlap.model.internal.KeySchema;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/**
 * Keys for a user-defined function, which is handed {@code struct(keyColumns)} and so learns their
 * types from its first row. The keys are those that reading the same columns as an input gives. An
 * instance serves one thread and one struct type.
 */
public final class StructKeys {
  private final List<Normalization> steps;
  private final KeyBuffer key = new KeyBuffer();
  private @Nullable Function1<Object, Object> toInternal;
  private @Nullable KeyEncoder encoder;

  public StructKeys(List<Normalization> steps) {
    this.steps = List.copyOf(steps);
  }

  /** The key, empty if it is missing, in a buffer that the next call overwrites. */
  public KeyBuffer keyOf(Row struct) {
    if (encoder == null || toInternal == null) {
      StructType schema = struct.schema();
      var columns = Arrays.stream(schema.fields()).map(f -> KeyTypes.column(f.name(), f)).toList();
      int[] ordinals = IntStream.range(0, columns.size()).toArray();
      encoder = new KeyEncoder(KeySchema.of(columns), ordinals, steps);
      toInternal = CatalystTypeConverters.createToCatalystConverter(schema);
    }
    key.truncate(0);
    encoder.append((InternalRow) toInternal.apply(struct), key);
    return key;
  }
}

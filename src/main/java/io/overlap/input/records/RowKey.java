package io.overlap.input.records;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.internal.KeySchema;
import java.io.Serializable;
import java.util.function.BiConsumer;
import org.apache.spark.sql.catalyst.InternalRow;

/** A key that stands for a whole row. It is never missing, and is equal only for equal rows. */
public interface RowKey extends Serializable {
  /** Columns by whose types the keys sort. The keys cannot be decoded as them. */
  KeySchema key();

  /** Appends the key of a row, on one thread. */
  BiConsumer<InternalRow, KeyBuffer> newEncoder();
}

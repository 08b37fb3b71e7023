package io.overlap.sql.task;

import io.overlap.kernel.keys.Block;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A block as a row of an exchange: its route, its side and its bytes. */
public final class BlockRows {
  /** The exchange is partitioned by the first field. */
  public static final StructType SCHEMA =
      new StructType()
          .add("route", DataTypes.IntegerType, false)
          .add("side", DataTypes.IntegerType, false)
          .add("block", DataTypes.BinaryType, false);

  /** In place of a side: the input has a row. The block holds the null key, as if it had that. */
  static final int HAS_ROWS = -1;

  /** In place of a side: the input has a null. Every partition gets such a block. */
  static final int HAS_NULL = -2;

  private BlockRows() {}

  static UnsafeRow of(int route, int side, byte[] bytes) {
    var writer = new UnsafeRowWriter(SCHEMA.size(), bytes.length + Long.BYTES);
    writer.reset();
    writer.write(0, route);
    writer.write(1, side);
    writer.write(2, bytes);
    return writer.getRow();
  }

  static int side(InternalRow row) {
    return row.getInt(1);
  }

  /** The block in {@code row}, with the row's route as its bucket. */
  static Block toBlock(InternalRow row, int state) {
    return new Block(row.getInt(0), state, row.getBinary(2));
  }
}

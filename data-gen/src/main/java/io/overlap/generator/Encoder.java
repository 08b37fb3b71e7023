package io.overlap.generator;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Turns batches of values into the successive pieces of one file. */
interface Encoder {
  int BATCH_ROWS = RowOrder.TILE_ROWS;

  /** The file's next bytes, in a new array. */
  byte[] encode(long[] values, int count) throws IOException;

  /** The file's last bytes. */
  default byte[] finish() throws IOException {
    return new byte[0];
  }

  static Encoder of(Format format, Keys keys, long firstRow) throws IOException {
    return switch (format) {
      case TEXT -> lines(Spelling.of(keys));
      case U32LE -> Encoder::unsigned32;
      case I64LE -> Encoder::signed64;
      case PARQUET, PARQUET_ROWS -> new ParquetEncoder(new ParquetRecords(format, keys), firstRow);
    };
  }

  private static Encoder lines(Spelling spelling) {
    byte[] bytes = new byte[BATCH_ROWS * Spelling.ROOM_BYTES];
    return (values, count) -> {
      int end = 0;
      for (int i = 0; i < count; i++) {
        end = spelling.write(values[i], bytes, end);
        bytes[end++] = '\n';
      }
      return Arrays.copyOf(bytes, end);
    };
  }

  private static byte[] unsigned32(long[] values, int count) {
    ByteBuffer bytes = ByteBuffer.allocate(count * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < count; i++) {
      bytes.putInt((int) values[i]);
    }
    return bytes.array();
  }

  private static byte[] signed64(long[] values, int count) {
    ByteBuffer bytes = ByteBuffer.allocate(count * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(values, 0, count);
    return bytes.array();
  }
}

package io.overlap.generator;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes a range of rows as one file. */
final class PartFile {
  static final int BATCH_ROWS = 2048;

  private PartFile() {}

  static void write(Rows rows, Rows.Cursor cursor, Format format, OutputStream out)
      throws IOException {
    switch (format) {
      case TEXT -> write(cursor, lines(rows.spelling()), out);
      case U32LE, I64LE -> write(cursor, raw(format), out);
      case PARQUET, PARQUET_ROWS -> ParquetPart.write(rows, cursor, format, out);
    }
  }

  private static void write(Rows.Cursor cursor, Encoder encoder, OutputStream out)
      throws IOException {
    long[] values = new long[BATCH_ROWS];
    byte[] bytes = new byte[BATCH_ROWS * Spelling.ROOM_BYTES];
    for (int count = cursor.read(values); count > 0; count = cursor.read(values)) {
      out.write(bytes, 0, encoder.encode(values, count, bytes));
    }
  }

  private static Encoder lines(Spelling spelling) {
    return (values, count, bytes) -> {
      int end = 0;
      for (int i = 0; i < count; i++) {
        end = spelling.write(values[i], bytes, end);
        bytes[end++] = '\n';
      }
      return end;
    };
  }

  private static Encoder raw(Format format) {
    return (values, count, bytes) -> {
      ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
      if (format == Format.I64LE) {
        buffer.asLongBuffer().put(values, 0, count);
        return count * Long.BYTES;
      }
      for (int i = 0; i < count; i++) {
        buffer.putInt((int) values[i]);
      }
      return buffer.position();
    };
  }

  private interface Encoder {
    /** Returns the number of bytes written. */
    int encode(long[] values, int count, byte[] bytes);
  }
}

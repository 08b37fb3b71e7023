package io.overlap.generator;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** Uses Parquet's own writer, so that no key becomes a Spark row or a string. */
final class ParquetEncoder implements Encoder {
  private static final long ROW_GROUP_BYTES = 16 << 20;

  private final PendingBytes file = new PendingBytes();
  private final ParquetWriter<long[]> writer;
  private final long[] record = new long[2];

  ParquetEncoder(ParquetRecords records, long firstRow) throws IOException {
    record[ParquetRecords.ROW] = firstRow;
    writer =
        new Builder(file, records)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .withRowGroupSize(ROW_GROUP_BYTES)
            .build();
  }

  @Override
  public byte[] encode(long[] values, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      record[ParquetRecords.VALUE] = values[i];
      writer.write(record);
      record[ParquetRecords.ROW]++;
    }
    return file.take();
  }

  @Override
  public byte[] finish() throws IOException {
    writer.close();
    return file.take();
  }

  private static final class Builder extends ParquetWriter.Builder<long[], Builder> {
    private final ParquetRecords support;

    Builder(OutputFile file, ParquetRecords support) {
      super(file);
      this.support = support;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // The only form that Spark 3's Parquet has.
    protected WriteSupport<long[]> getWriteSupport(Configuration configuration) {
      return support;
    }
  }

  /** A file that holds only what has not been taken from it yet: a row group at most. */
  private static final class PendingBytes extends PositionOutputStream implements OutputFile {
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private long takenBytes;

    byte[] take() {
      byte[] bytes = pending.toByteArray();
      takenBytes += bytes.length;
      pending.reset();
      return bytes;
    }

    @Override
    public void write(int oneByte) {
      pending.write(oneByte);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      pending.write(bytes, offset, length);
    }

    @Override
    public long getPos() {
      return takenBytes + pending.size();
    }

    @Override
    public PositionOutputStream create(long blockSizeHint) {
      return this;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) {
      return this;
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}

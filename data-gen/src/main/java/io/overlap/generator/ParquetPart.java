package io.overlap.generator;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes rows with Parquet's own writer, so that no key becomes a Spark row or a string. */
final class ParquetPart extends WriteSupport<long[]> {
  private static final long ROW_GROUP_BYTES = 32 << 20;
  private static final String OTHER_COLUMNS =
      "required int64 id; required int32 clicks; required double score;"
          + " required binary country (STRING);";
  private static final Binary[] COUNTRIES =
      Stream.of("US", "IN", "BR", "DE", "JP", "GB", "FR", "NG")
          .map(Binary::fromString)
          .toArray(Binary[]::new);

  // A record is one reused array: | the key's value | the row's number |
  private static final int VALUE = 0;
  private static final int ROW = 1;

  private final boolean integers;
  private final boolean wholeRows;
  private final Spelling spelling;
  private final byte[] text = new byte[Spelling.ROOM_BYTES];

  @SuppressWarnings("NullAway.Init") // The writer calls prepareForWrite before any record.
  private RecordConsumer record;

  private ParquetPart(Rows rows, Format format) {
    integers = rows.keys().areIntegers();
    wholeRows = format == Format.PARQUET_ROWS;
    spelling = rows.spelling();
  }

  static void write(Rows rows, Rows.Cursor cursor, Format format, OutputStream out)
      throws IOException {
    long[] values = new long[PartFile.BATCH_ROWS];
    long[] record = {0, cursor.row()};
    try (ParquetWriter<long[]> writer =
        new Builder(new StreamFile(out), new ParquetPart(rows, format))
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .withRowGroupSize(ROW_GROUP_BYTES)
            .build()) {
      for (int count = cursor.read(values); count > 0; count = cursor.read(values)) {
        for (int i = 0; i < count; i++, record[ROW]++) {
          record[VALUE] = values[i];
          writer.write(record);
        }
      }
    }
  }

  @Override
  @SuppressWarnings("deprecation") // The only form that Spark 3's Parquet has.
  public WriteContext init(Configuration configuration) {
    String key = integers ? "required int64 key;" : "required binary key (STRING);";
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message generated { " + key + " " + (wholeRows ? OTHER_COLUMNS : "") + " }");
    return new WriteContext(schema, Map.of());
  }

  @Override
  public void prepareForWrite(RecordConsumer consumer) {
    record = consumer;
  }

  @Override
  public void write(long[] row) {
    record.startMessage();
    record.startField("key", 0);
    if (integers) {
      record.addLong(row[VALUE]);
    } else {
      record.addBinary(Binary.fromReusedByteArray(text, 0, spelling.write(row[VALUE], text, 0)));
    }
    record.endField("key", 0);
    if (wholeRows) {
      writeOtherColumns(row[ROW], Scramble.mix(row[VALUE] + row[ROW]));
    }
    record.endMessage();
  }

  private void writeOtherColumns(long id, long noise) {
    record.startField("id", 1);
    record.addLong(id);
    record.endField("id", 1);
    record.startField("clicks", 2);
    record.addInteger((int) noise & 1023);
    record.endField("clicks", 2);
    record.startField("score", 3);
    record.addDouble((noise >>> 40) * 0x1p-24);
    record.endField("score", 3);
    record.startField("country", 4);
    record.addBinary(COUNTRIES[(int) (noise >>> 10) & 7]);
    record.endField("country", 4);
  }

  private static final class Builder extends ParquetWriter.Builder<long[], Builder> {
    private final ParquetPart support;

    Builder(OutputFile file, ParquetPart support) {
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

  /** An open stream as the file that Parquet wants. Whoever opened the stream closes it. */
  private static final class StreamFile extends PositionOutputStream implements OutputFile {
    private final OutputStream out;
    private long position;

    StreamFile(OutputStream out) {
      this.out = out;
    }

    @Override
    public void write(int oneByte) throws IOException {
      out.write(oneByte);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      position += length;
    }

    @Override
    public long getPos() {
      return position;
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

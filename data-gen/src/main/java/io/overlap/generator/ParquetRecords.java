package io.overlap.generator;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** The columns of a generated Parquet file. */
final class ParquetRecords extends WriteSupport<long[]> {
  private static final String OTHER_COLUMNS =
      "required int64 id; required int32 clicks; required double score;"
          + " required binary country (STRING);";
  private static final Binary[] COUNTRIES =
      Stream.of("US", "IN", "BR", "DE", "JP", "GB", "FR", "NG")
          .map(Binary::fromString)
          .toArray(Binary[]::new);

  // A record is one reused array: | the key's value | the row's number |
  static final int VALUE = 0;
  static final int ROW = 1;

  private final boolean integers;
  private final boolean wholeRows;
  private final Spelling spelling;
  private final byte[] text = new byte[Spelling.ROOM_BYTES];

  @SuppressWarnings("NullAway.Init") // The writer calls prepareForWrite before any record.
  private RecordConsumer record;

  ParquetRecords(Format format, Keys keys) {
    integers = keys.areIntegers();
    wholeRows = format == Format.PARQUET_ROWS;
    spelling = Spelling.of(keys);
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
}

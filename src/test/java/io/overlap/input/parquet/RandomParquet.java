package io.overlap.input.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.values.factory.DefaultV1ValuesWriterFactory;
import org.apache.parquet.column.values.factory.DefaultV2ValuesWriterFactory;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes Parquet with random settings, and remembers each value as the text of a key. */
final class RandomParquet {
  static final List<String> KEYS = List.of("text", "bytes", "small", "int", "uint", "long", "day");

  private static final String COLUMNS =
      "binary text (STRING); binary bytes; int32 small (INT_16); int32 int; int32 uint (UINT_32);"
          + " int64 long; int32 day (DATE); float single; double number";

  /** For each row, the text of each of the {@link #KEYS}; empty for a null. */
  final List<List<String>> rows = new ArrayList<>();

  /** Off for a test that needs checksums, which Spark 3.5's library omits in pages of version 2. */
  boolean mayUseVersion2 = true;

  private final Random random;

  RandomParquet(Random random) {
    this.random = random;
  }

  /** With {@code hasDeltas}, the writer uses the encodings that only Spark's reader takes. */
  Path write(Path file, int count, CompressionCodecName codec, boolean hasDeltas)
      throws IOException, ReflectiveOperationException {
    var text = new StringBuilder("message m {");
    for (String column : COLUMNS.split(";", -1)) {
      text.append(random.nextInt(4) == 0 ? " required " : " optional ").append(column).append(';');
    }
    MessageType schema = MessageTypeParser.parseMessageType(text + "}");
    var settings = new Configuration();
    settings.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    settings.setBoolean("fs.file.impl.disable.cache", true);
    var builder =
        ExampleParquetWriter.builder(
                HadoopOutputFile.fromPath(new org.apache.hadoop.fs.Path(file.toUri()), settings))
            .withType(schema)
            .withCompressionCodec(codec)
            .withWriterVersion(
                random.nextBoolean() || !mayUseVersion2
                    ? WriterVersion.PARQUET_1_0
                    : WriterVersion.PARQUET_2_0)
            .withDictionaryEncoding(!hasDeltas && random.nextInt(3) > 0)
            .withDictionaryPageSize(64 << random.nextInt(12))
            .withPageSize(256 << random.nextInt(9))
            .withPageRowCountLimit(20 << random.nextInt(9))
            .withRowGroupSize(8192L << random.nextInt(6));
    // The builder has no method for plain values in pages of version 2.
    ((ParquetProperties.Builder) FieldUtils.readField(builder, "encodingPropsBuilder", true))
        .withValuesWriterFactory(
            hasDeltas ? new DefaultV2ValuesWriterFactory() : new DefaultV1ValuesWriterFactory());
    int[] distinct = random.ints(schema.getFieldCount(), 0, 14).map(bits -> 1 << bits).toArray();
    int[] nullsIn100 =
        IntStream.range(0, distinct.length)
            .map(i -> List.of(0, 0, 1, 50, 97, 100).get(random.nextInt(6)))
            .toArray();
    try (var writer = builder.build()) {
      for (int i = 0; i < count; i++) {
        Group row = new SimpleGroup(schema);
        List<String> keys = new ArrayList<>();
        for (int column = 0; column < distinct.length; column++) {
          boolean isNull =
              schema.getType(column).getRepetition().name().equals("OPTIONAL")
                  && random.nextInt(100) < nullsIn100[column];
          // Some stretches repeat one value, which the writer stores as a run.
          int choice = i / 50 % 3 == 0 ? i / 150 : random.nextInt(distinct[column]);
          keys.add(isNull ? "" : add(row, column, choice % distinct[column]));
        }
        writer.write(row);
        rows.add(keys.subList(0, KEYS.size()));
      }
    }
    return file;
  }

  private static String add(Group row, int column, int choice) {
    long bits = choice < 3 ? choice - 1 : new Random(choice).nextLong() >> (choice % 64);
    switch (column) {
      case 0 -> {
        String value = choice == 1 ? "" : "é" + choice + "x".repeat(choice % 7 == 0 ? 150 : 3);
        row.add(column, value);
        return value;
      }
      case 1 -> {
        byte[] value = ("\0" + bits).getBytes(UTF_8);
        row.add(column, Binary.fromConstantByteArray(value));
        return HexFormat.of().formatHex(value);
      }
      case 2, 3, 4 -> {
        int value = column == 2 ? (short) bits : (int) bits;
        row.add(column, value);
        return column == 4 ? Integer.toUnsignedString(value) : Integer.toString(value);
      }
      case 5 -> row.add(column, bits);
      case 6 -> {
        row.add(column, (int) (bits % 100_000));
        return LocalDate.ofEpochDay(bits % 100_000).toString();
      }
      case 7 -> row.add(column, Float.intBitsToFloat((int) bits));
      default -> row.add(column, Double.longBitsToDouble(bits));
    }
    return Long.toString(bits);
  }
}

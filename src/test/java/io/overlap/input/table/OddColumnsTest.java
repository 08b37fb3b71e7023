package io.overlap.input.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.input.Scan;
import io.overlap.input.records.Rows;
import io.overlap.model.Input;
import io.overlap.spark.Run;
import io.overlap.testing.Awkward;
import io.overlap.testing.Batches;
import io.overlap.testing.Cli;
import io.overlap.testing.Scans;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Columns that Spark's own readers refuse or fail on. */
class OddColumnsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "union-column.orc, u, 1 3, ORC type uniontype",
    "unknown-logical-type.parquet, e, 1, newer than this version of Spark",
  })
  void aColumnOfAnUnknownTypeMattersOnlyWhereItIsUsed(
      String name, String odd, String ids, String problem) throws IOException {
    Path copy = Files.createDirectories(folder.resolve("day=7")).resolve(name);
    Files.copy(Awkward.file(name), copy);

    assertThat(Cli.ok("union", folder, "--key=id", "--where=day = 7 and id > 0", "--sort").lines())
        .containsExactly(ids.split(" "));
    assertThat(Cli.ok("union", folder, "--key=day").lines()).containsExactly("7");
    assertThat(Cli.fails(2, "union", copy, "--key", odd)).contains('"' + odd + '"', problem);
    try (var run = new Run(TestSpark.session())) {
      Scan scan = Scans.of(run, Input.of(folder.toString()).withKey("id"), 1 << 20);
      Rows rows = scan.source().rowsToCompare("day"::equals);
      assertThat(scan.source().columnNames()).contains("id", odd, "day");
      assertThat(rows.schema().fieldNames()).containsExactly("day");
      assertThat(scan.rows(rows).flatMap(batch -> Batches.keys(batch.keys()).iterator()).collect())
          .containsExactly(ids.split(" "));
    }
  }

  @Test
  void aViewGivesOnlyTheWantedColumns() {
    var frame =
        TestSpark.session().range(2).selectExpr("raise_error('read') as bad", "id * 2 as n", "id");

    try (var run = new Run(TestSpark.session())) {
      Scan scan = Scans.of(run, Input.attached("view", frame).withKey("id"), 1 << 20);
      Rows rows = scan.source().rowsToCompare(name -> !name.equals("bad"));
      assertThat(rows.schema().fieldNames()).containsExactly("n", "id");
      assertThat(scan.rows(rows).flatMap(batch -> Batches.keys(batch.keys()).iterator()).collect())
          .containsExactly("0", "1");
    }
  }

  @Test
  void timesOfEveryUnitAreKeysAndAreWrittenAsTimes() throws IOException {
    write("in/1.parquet", "optional int32 t (TIME(MILLIS,true));", row -> row.add("t", 32_400_250));
    write("in/2.parquet", "optional int64 t (TIME(MICROS,false));", row -> row.add("t", 86_400_000_000L));
    write("in/3.parquet", "optional int64 t (TIME(NANOS,false));", row -> row.add("t", 1L));
    write("in/4.parquet", "optional int64 t (TIME(MICROS,false));", row -> row.add("t", 32_400_000_000L));
    Path out = folder.resolve("out");

    Cli.ok("union", folder + "/in", "--output-format=parquet", "-o", out);
    assertThat(Cli.ok("union", out, "--sort", "--where=t > '00'").lines())
        .containsExactly("00:00:00.000000001", "09:00:00", "09:00:00.250", "24:00:00");
    try (var files = Files.newDirectoryStream(out, "*.parquet");
        var file =
            ParquetFileReader.open(
                HadoopInputFile.fromPath(hadoop(files.iterator().next()), new Configuration()))) {
      assertThat(file.getFileMetaData().getSchema().toString()).contains("TIME(NANOS,false)");
    }
  }

  @Test
  void timesAndDecimalsOfVaryingLengthAreReadNestedToo() throws IOException {
    Path nested =
        write(
            "a.parquet",
            "required int32 id; optional group s { repeated int32 t (TIME(MILLIS,true));"
                + " optional binary d (DECIMAL(5,2)); }",
            row ->
                row.append("id", 1)
                    .addGroup("s")
                    .append("t", 1000)
                    .append("d", Binary.fromConstantByteArray(new byte[] {125})));

    assertThat(Cli.ok("dedupe", nested, "--key=id", "--output-format=jsonl").lines())
        .containsExactly("{\"id\":1,\"s\":{\"t\":[\"00:00:01\"],\"d\":1.25}}");
    assertThat(Cli.ok("union", Awkward.file("binary-decimal.parquet"), "--sort").lines())
        .containsExactly("-0.25", "1.5", "99");
  }

  @Test
  void filesThatSparkCannotReadAreRefusedWithTheCause() throws IOException {
    Path bare = folder.resolve("bare.orc");
    OrcFile.createWriter(
            hadoop(bare),
            OrcFile.writerOptions(new Configuration()).setSchema(TypeDescription.createInt()))
        .close();

    assertThat(Cli.fails(2, "union", bare)).contains("bare.orc", "ORC type int", "struct");
    assertThat(Cli.fails(2, "union", Awkward.file("unframed-lz4.parquet"), "--key=w"))
        .contains("\"w\"", "LZ4");
  }

  /** A file of one row, in LZ4 with Hadoop's frames. */
  private Path write(String name, String columns, Consumer<Group> fill) throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + columns + "}");
    Path file = folder.resolve(name);
    try (var writer =
        ExampleParquetWriter.builder(hadoop(file))
            .withType(schema)
            .withCompressionCodec(CompressionCodecName.LZ4)
            .build()) {
      var row = new SimpleGroup(schema);
      fill.accept(row);
      writer.write(row);
    }
    return file;
  }

  private static org.apache.hadoop.fs.Path hadoop(Path file) {
    return new org.apache.hadoop.fs.Path(file.toUri());
  }
}

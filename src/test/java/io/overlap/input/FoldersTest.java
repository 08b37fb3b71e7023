package io.overlap.input;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.testing.Awkward;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A folder is read only where it is the sum of its files. */
class FoldersTest {
  @TempDir Path folder;

  @Test
  void aDeltaTableIsNeverReadAsItsFiles() throws IOException {
    Path table = Awkward.file("delta");
    Path link = Files.createSymbolicLink(folder.resolve("link"), table);

    for (Object input :
        List.of(table, table + "/*.parquet", table.getParent() + "/d*", link, folder)) {
      assertThat(fails(2, "union", input, "--key", "email"))
          .contains("a Delta table", "--packages io.delta:delta-spark", "--format delta");
    }
    assertThat(fails(2, "union", table, "--format", "parquet")).contains("--format delta");
    assertThat(fails(2, "union", table, "--format", "delta")).contains("--packages io.delta");
    assertThat(ok("union", table.resolve("part-00000-old.parquet")).lines()).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "_delta_log/0.json, Delta",
    ".hoodie/hoodie.properties, Hudi",
    "metadata/v1.metadata.json, Iceberg",
    "metadata/00001-4f0e.gz.metadata.json, Iceberg",
    "_spark_metadata/0, streaming query"
  })
  void whatHoldsATableOrLiesInOneIsRefused(String log, String kind) {
    file(folder, "lake/t/" + log, "v1");
    file(folder, "lake/t/data/day=1/a.txt", "a\n");

    for (String input :
        List.of("lake", "lake/t/data/day=1", "lake/t/data/*/a.txt", "lake/**/*.txt")) {
      assertThat(fails(2, "union", folder + "/" + input)).contains(kind, folder + "/lake/t");
    }
  }

  @Test
  void aTransactionalHiveTableIsRefusedAndAFolderNamedMetadataIsNot() {
    file(folder, "acid/delete_delta_0000002_0000002_0000/bucket_00000", "a\n");
    file(folder, "plain/metadata/delta_20240101/a.txt", "a\n");

    assertThat(fails(2, "union", folder.resolve("acid"))).contains("transactional Hive table");
    assertThat(ok("union", folder.resolve("plain")).lines()).containsExactly("a");
  }

  @Test
  void aStreamingQuerysOutputIsTheFilesInItsLog() throws Exception {
    Path sink = folder.resolve("sink");
    file(folder, "source/a.txt", "ann\ncy\n");
    TestSpark.session()
        .readStream()
        .text(folder.resolve("source").toString())
        .writeStream()
        .format("text")
        .option("checkpointLocation", folder.resolve("checkpoint").toString())
        .trigger(org.apache.spark.sql.streaming.Trigger.AvailableNow())
        .start(sink.toString())
        .awaitTermination();
    file(sink, "part-00000-of-a-failed-task.txt", "bob\n");
    Path moved = Files.move(sink, folder.resolve("moved"));

    assertThat(ok("union", moved).lines()).containsExactlyInAnyOrder("ann", "cy");
    try (Stream<Path> parts = Files.list(moved)) {
      Files.delete(
          parts.filter(part -> part.toString().endsWith("-c000.txt")).findAny().orElseThrow());
    }
    assertThat(fails(2, "union", moved)).contains("lists 1 file, and the folder has 0");
  }

  @Test
  void aFolderThatIsStillBeingWrittenIsRefused() {
    file(folder, "job/day=1/part-0", "a\n");
    file(folder, "job/day=1/_temporary/0/part-1", "b");
    file(folder, "copy/a.txt", "a\n");
    file(folder, "copy/b.txt._COPYING_", "b");

    for (String input : List.of("job", "job/day=1", "job/*/part-*", "copy", "copy/*")) {
      assertThat(fails(2, "union", folder + "/" + input)).contains("is unfinished");
    }
    file(folder, "job/day=1/_SUCCESS", "");
    assertThat(ok("union", folder.resolve("job")).lines()).containsExactly("a");
  }

  @Test
  void markersAndBackupsAreSkippedAndEachFileIsReadOnce() throws IOException {
    Path in = folder.resolve("in");
    for (String name : List.of("a.csv", "a.csv~", "a.csv.bak", "#a.csv#", "~$a.csv")) {
      file(in, "day=2/" + name, "k\na\n");
    }
    file(in, "day=2_$folder$", "");
    Files.createSymbolicLink(in.resolve("current"), in.resolve("day=2"));
    Files.createSymbolicLink(in.resolve("day=2/up"), in);
    Files.createSymbolicLink(in.resolve("day=2/A.csv"), in.resolve("day=2/a.csv"));

    for (String input : List.of("", "/*", "/{day=2,day=?}", "/**/*.csv")) {
      assertThat(ok("occurs", "--times", 1, in + input, "--key", "k").lines())
          .as(input)
          .containsExactly("a");
    }
    assertThat(ok("union", in).lines()).containsExactly("k,day", "a,2");
    assertThat(ok("union", in + "/day=2/*.bak", "--count").lines()).containsExactly("2");
  }
}

package io.overlap.input.parquet;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.ok;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.GZIP;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.LZ4_RAW;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.SNAPPY;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.UNCOMPRESSED;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.ZSTD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.overlap.input.Scan;
import io.overlap.input.records.ReadSettings;
import io.overlap.kernel.keys.Words;
import io.overlap.model.Input;
import io.overlap.model.Normalization;
import io.overlap.spark.Run;
import io.overlap.testing.Cli;
import io.overlap.testing.Scans;
import io.overlap.testing.Tables;
import io.overlap.testing.TestSpark;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The reader of pages against what was written, and Spark's. {@code -Doverlap.fuzz=N} adds seeds.
 */
class PageReaderTest {
  private static final ReadSettings SETTINGS = new ReadSettings(1000, 1000, false);
  private static final List<String> BY_SPARK = List.of("--option", "mergeSchema=true");

  // The Parquet library of Spark 3.5 cannot read its own longer pages of LZ4_RAW.
  private static final List<CompressionCodecName> CODECS =
      List.of(UNCOMPRESSED, SNAPPY, ZSTD, GZIP, TestSpark.isSpark3() ? SNAPPY : LZ4_RAW);

  private final Run run = new Run(TestSpark.session());

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("overlap.fuzz", 6));
  }

  @AfterEach
  void close() {
    run.close();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void bothReadersGiveTheKeysThatWereWritten(int seed) throws Exception {
    var random = new Random(seed * 7919L);
    var table = new RandomParquet(random);
    boolean hasDeltas = seed % 6 == 0;
    for (int file = 0; file < 4; file++) {
      int rows = file == 1 ? random.nextInt(3) : 1 + random.nextInt(4000);
      table.write(
          folder.resolve(file + ".parquet"), rows, CODECS.get((seed + file) % 5), hasDeltas);
    }
    List<Integer> all = new ArrayList<>(IntStream.range(0, 7).boxed().toList());
    Collections.shuffle(all, random);

    for (List<Integer> key :
        Stream.concat(all.stream().map(List::of), Stream.of(all.subList(0, 3))).toList()) {
      List<String> expected =
          table.rows.stream()
              .map(row -> key.stream().map(row::get).collect(Collectors.joining("\0")))
              .filter(text -> text.length() >= key.size())
              .toList();
      Input input =
          Input.of(folder.toString()).withKey(key.stream().map(RandomParquet.KEYS::get).toList());
      Scan pages = Scans.of(run, input, SETTINGS, 10_000L << random.nextInt(8));
      Scan spark = Scans.of(run, input.withOption("mergeSchema", "true"), SETTINGS, 1 << 20);

      assertThat(pages.source().readsPages()).isNotEqualTo(hasDeltas);
      assertThat(spark.source().readsPages()).isFalse();
      assertThat(Scans.keys(pages)).as("%s", input.key()).isEqualTo(expected);
      assertThat(Scans.keys(spark).stream().sorted())
          .isEqualTo(expected.stream().sorted().toList());
      assertThat(pages.counts().rows).isEqualTo(table.rows.size());
      assertThat(pages.counts().missingKeys).isEqualTo(table.rows.size() - expected.size());
      if (pages.source().key().isInteger()) {
        assertThat(Scans.values(pages.values()))
            .isEqualTo(expected.stream().mapToLong(Long::parseLong).toArray());
        Scan.checkUnchanged(List.of(pages));
      }
    }
    ok(
        "diff",
        folder,
        folder,
        "--key",
        "long",
        "--right-option",
        "mergeSchema=true",
        "--max-result",
        0);
  }

  @Test
  void aTaskReadsWholeRowGroupsAndSparksReaderGetsTheSame() throws Exception {
    Path table = folder.resolve("t");
    Tables.sql("select id, concat('k', id % 5000) k, array(id) nested from range(20000)")
        .repartition(2)
        .write()
        .option("parquet.block.size", 20_000)
        .parquet(table.toString());
    int rowGroups = 0;
    try (Stream<Path> files = Files.list(table)) {
      for (Path file : files.filter(one -> one.toString().endsWith(".parquet")).toList()) {
        rowGroups += rowGroups(file).size();
      }
    }
    Scan scan = Scans.of(run, Input.of(table.toString()).withKey(List.of("k")), 500);
    List<Integer> sizes = Scans.sizes(scan.keys());

    assertThat(sizes).hasSize(rowGroups).hasSizeGreaterThan(6).doesNotContain(0);
    assertThat(Scans.sizes(scan.rows(scan.source().rows()).map(rows -> rows.keys())))
        .isEqualTo(sizes);
    Scan.checkUnchanged(List.of(scan));
    Path few = Cli.file(folder, "few.txt", "k7\nk4999\n");
    assertThat(ok("intersect", table, few, "--key", "k", "--rows", "--split-size", "9k").lines())
        .filteredOn(line -> line.contains("k7"))
        .containsExactlyInAnyOrder(
            "7,k7,[7]", "5007,k7,[5007]", "10007,k7,[10007]", "15007,k7,[15007]");
  }

  @Test
  void foldersAndWiderTypesAreReadFromPagesAndSqlIsNot() {
    Path table = folder.resolve("t");
    Tables.parquet(table.resolve("day=2026-01-02/city=Oslo/0.parquet"), "select 1Y n, 'a ' s");
    Tables.parquet(
        table.resolve("day=2026-01-03/city=__HIVE_DEFAULT_PARTITION__/0.parquet"),
        "select 5000000000L n, 'b' s");
    Input input = Input.of(table.toString()).withKey(List.of("day", "city", "n"));

    assertThat(Scans.of(run, input, 100).source().readsPages()).isTrue();
    assertThat(ok("union", table, "--key", "day,city,n", "--sort").lines())
        .containsExactly("day,city,n", "2026-01-02,Oslo,1", "2026-01-03,,5000000000");
    assertThat(Scans.keys(Scans.of(run, input.withKey(List.of("city")), 100)))
        .containsExactly("Oslo");
    Input trimmed = input.withKey(List.of("s")).withNormalization(List.of(Normalization.TRIM));
    assertThat(Scans.keys(Scans.of(run, trimmed, 100))).containsExactly("a", "b");
    assertThat(Scans.of(run, input.withWhere("n > 1"), 100).source().readsPages()).isFalse();
  }

  @Test
  void earlyDatesAreInTheirWritersCalendar() {
    for (String mode : List.of("LEGACY", "CORRECTED")) {
      var spark = TestSpark.session().newSession();
      spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", mode);
      Path file =
          Tables.write(
              folder.resolve(mode + ".parquet"),
              spark.sql(
                  "select date(d) day from values '1000-01-01', '1582-10-04', '1582-10-15' t(d)"));
      Scan scan = Scans.of(run, Input.of(file.toString()), 100);

      assertThat(scan.source().readsPages()).isTrue();
      assertThat(Scans.keys(scan)).containsExactly("1000-01-01", "1582-10-04", "1582-10-15");
    }
  }

  @Test
  void aKeyThatIsTooLongIsABadRecord() {
    Path file =
        Tables.parquet(
            folder.resolve("t.parquet"),
            "select if(id = 2500, repeat('x', 11), string(id)) k from range(4000)");

    assertThat(fails(2, "union", file, "--max-key-size", 10))
        .contains("t.parquet: a key is longer");
    assertThat(ok("union", file, "--max-key-size", 10, "--bad-records", "skip", "--count").out())
        .isEqualTo("3999\n");
  }

  @Test
  void aFailedChecksumNamesTheFileInBothReaders() throws Exception {
    Path file = folder.resolve("t.parquet");
    Tables.sql("select concat('key-', id) k from range(3000)")
        .coalesce(1)
        .write()
        .option("compression", "none")
        .parquet(folder.resolve("whole").toString());
    byte[] bytes;
    try (Stream<Path> parts = Files.list(folder.resolve("whole"))) {
      bytes =
          Files.readAllBytes(
              parts.filter(one -> one.toString().endsWith(".parquet")).findFirst().orElseThrow());
    }
    bytes[new String(bytes, ISO_8859_1).indexOf("key-1234")] = 'K';
    Files.write(file, bytes);

    assertThat(fails(1, "union", file)).contains("t.parquet", "fails its checksum");
    assertThat(fails(1, "union", file, BY_SPARK)).contains("t.parquet", "checksum");
  }

  @ParameterizedTest
  @ValueSource(longs = {-30, 0, 20, 40})
  void aRowGroupThatMiscountsItsRowsIsRefusedWhicheverReaderIsUsed(long rows) throws Exception {
    Path file = Tables.parquet(folder.resolve("t.parquet"), "select id from range(30)");
    byte[] whole = Files.readAllBytes(file);
    int start = whole.length - 8 - Words.getInt(whole, whole.length - 8);
    var footer = Util.readFileMetaData(new ByteArrayInputStream(whole, start, whole.length));
    footer.getRow_groups().get(0).setNum_rows(rows);
    var changed = new ByteArrayOutputStream();
    changed.write(whole, 0, start);
    Util.writeFileMetaData(footer, changed);
    Words.putInt(whole, whole.length - 8, changed.size() - start);
    changed.write(whole, whole.length - 8, 8);
    Files.write(file, changed.toByteArray());

    assertThat(List.of(fails(2, "union", file), fails(2, "union", file, BY_SPARK)))
        .allSatisfy(error -> assertThat(error).contains("t.parquet", "number of rows"));
  }

  @Test
  void damageAnywhereInAChunkGivesTheRightKeysOrNamesTheFile() throws Exception {
    var random = new Random(1);
    int refused = 0;
    for (CompressionCodecName codec : CODECS) {
      var writer = new RandomParquet(random);
      writer.mayUseVersion2 = !TestSpark.isSpark3();
      Path file = writer.write(folder.resolve(codec + "" + refused), 300, codec, false);
      byte[] whole = Files.readAllBytes(file);
      var chunk = rowGroups(file).get(0).getColumns().get(0);
      Input input = Input.of(file.toString()).withFormat("parquet").withKey(List.of("text"));
      List<String> expected = Scans.keys(Scans.of(run, input, SETTINGS, 1 << 20));
      for (int i = 0; i < 12; i++) {
        byte[] damaged = whole.clone();
        // Every other time, the damage is to the first page's header, which has no checksum.
        long within = Math.min(chunk.getTotalSize(), i % 2 == 0 ? 24 : Long.MAX_VALUE);
        damaged[(int) (chunk.getStartingPos() + random.nextLong(within))] ^=
            (byte) (1 << random.nextInt(8));
        Files.write(file, damaged);
        List<String> keys = new ArrayList<>();
        Throwable failure =
            catchThrowable(() -> keys.addAll(Scans.keys(Scans.of(run, input, SETTINGS, 1 << 20))));
        if (failure == null) {
          assertThat(keys).isEqualTo(expected);
        } else {
          assertThat(failure).hasMessageContaining("Cannot read " + file + ": in the column");
          refused++;
        }
      }
    }
    assertThat(refused).isGreaterThan(45);
  }

  private static List<BlockMetaData> rowGroups(Path file) throws Exception {
    var settings = new Configuration();
    var path = new org.apache.hadoop.fs.Path(file.toUri());
    return RowGroups.footer(
            path.getFileSystem(settings).getFileStatus(path),
            settings,
            ParquetMetadataConverter.NO_FILTER)
        .getBlocks();
  }
}

package io.overlap.input.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.testing.Awkward;
import io.overlap.testing.Cli;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.TimeZone;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet and ORC as writers other than Spark leave them. */
class ColumnarTypesTest {
  private static final String UUID_KEY = "00000000-0000-4000-8000-00000000000a";
  private static final List<String> INSTANTS =
      List.of("2024-01-01T09:00:00Z", "2024-01-01T09:00:00.123456789Z");

  private final SparkSession spark = TestSpark.session();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "nanos.parquet, id, a b",
    "uuid.parquet, email, a@example.com",
    "uuid.parquet, id, " + UUID_KEY,
    "widths, id, 1 1099511627776",
    "nanos.parquet, at, 2024-01-01T09:00:00Z 2024-01-01T09:00:00.123456789Z",
    "cities, city, Oslo Zürich",
    "digests.parquet, digest, 257c57037d384ae37ea27a07e8a01665",
    "odd-types.parquet, id, a",
    "odd-types.parquet, event.at, 2024-01-01T09:00:00.000000001Z"
  })
  void aKeyIsReadWhateverTheOtherColumnsAre(String file, String key, String expected) {
    assertThat(Cli.ok("union", Awkward.file(file), "--key", key, "--sort").lines())
        .containsExactly(expected.split(" "));
  }

  // The Parquet library of Spark 3.5 drops the mark of a column with no type.
  @Test
  void aColumnWithNoTypeIsReadBySpark4AndRefusedBySpark3() {
    if (TestSpark.isSpark3()) {
      assertThat(Cli.fails(2, "union", Awkward.file("widths"), "--key", "note"))
          .contains("and int in earlier files");
    } else {
      aKeyIsReadWhateverTheOtherColumnsAre("widths", "note", "x");
    }
  }

  @Test
  void wholeRowsAreReadFromFilesThatDifferInTheWidthOfAnotherColumn() {
    save("in/1", "select 'ann' as email, 1 as n");
    save("in/2", "select 'cy' as email, 2L as n, 'x' as added");
    Path others = Cli.file(folder, "others.txt", "bob\n");

    assertThat(Cli.ok("subtract", folder.resolve("in"), others, "--key", "email", "--rows").lines())
        .containsExactlyInAnyOrder("email,n,added", "ann,1,", "cy,2,x");
  }

  @Test
  void aColumnThatCannotBeReadIsRefusedByNameOnlyWhereItIsUsed() {
    Path odd = Awkward.file("odd-types.parquet");

    assertThat(Cli.fails(2, "union", odd, "--key", "half"))
        .contains("\"half\"")
        .doesNotContain("damaged");
    assertThat(Cli.fails(2, "intersect", odd, odd, "--key", "id", "--rows"))
        .contains("\"half\"");
  }

  @Test
  void aColumnOfTwoTypesIsRefusedByNameOnlyWhereItIsUsed() {
    save("in/1", "select 1 as id, named_struct('n', 1, 'v', 'x') as s");
    save("in/2", "select 2L as id, named_struct('n', 2.5, 'v', true) as s");
    Path in = folder.resolve("in");

    assertThat(Cli.ok("union", in, "--key", "id,s.n", "--where", "id > 0", "--sort").lines())
        .containsExactly("id,s.n", "1,1.0", "2,2.5");
    assertThat(Cli.fails(2, "union", in, "--key", "s.v"))
        .contains("\"s.v\"", "is boolean in " + in + "/2/part");
  }

  @Test
  void rowsKeepEveryDigitAndTheirParquetTypes() throws IOException {
    Path nanos = Awkward.file("nanos.parquet");
    Path uuid = Awkward.file("uuid.parquet");
    Path nested = Awkward.file("nested-nanos.parquet");

    assertThat(Cli.ok("intersect", nanos, nanos, "--key", "id", "--rows").lines())
        .containsExactly("id,at", "a," + INSTANTS.get(0), "b," + INSTANTS.get(1));
    assertThat(
            Cli.ok("intersect", nested, nanos, "--key", "id", "--rows", "--output-format", "jsonl")
                .out())
        .contains(
            "[\"2024-01-01T09:00:00.000000001Z\",null]",
            "{\"k\":\"2024-01-01T09:00:00.000000002Z\"}");
    for (Path file : List.of(nanos, uuid)) {
      for (String form : List.of("--rows", "--sort")) {
        Path copy = folder.resolve(form + file.getFileName());
        Cli.ok("intersect", file, file, form, "-o", copy);
        assertThat(parquetColumns(copy)).isEqualTo(parquetColumns(file));
        assertThat(Cli.ok("union", copy, "--sort").out())
            .isEqualTo(Cli.ok("union", file, "--sort").out());
      }
    }
  }

  @Test
  void nanosecondsMatchMicrosecondsAndAreTimestampsInACondition() {
    Path nanos = Awkward.file("nanos.parquet");

    assertThat(Cli.ok("intersect", nanos, Awkward.file("time.parquet"), "--key", "at").lines())
        .containsExactly(INSTANTS.get(0));
    assertThat(
            Cli.ok("union", nanos, "--key", "at", "--where", "at > '2024-01-01 09:00:00'").lines())
        .containsExactly(INSTANTS.get(1));
  }

  @Test
  void aKeyColumnThatOneFileLacksStopsTheJob() {
    Path renamed = Awkward.file("renamed");

    for (String key : List.of("--key=email", "--key-expr=lower(email)")) {
      assertThat(Cli.fails(2, "union", renamed, key))
          .contains("1.parquet has no column \"email\"", "--optional-key", "coalesce");
    }
    assertThat(Cli.ok("union", renamed, "--key", "email", "--optional-key").lines())
        .containsExactly("ann");
    assertThat(
            Cli.ok("union", renamed, "--key-expr", "coalesce(email, email_address)", "--sort")
                .lines())
        .containsExactly("ann", "bob");
  }

  @Test
  void aPartitionsValueIsUnescapedAsUtf8() {
    Path cities = Awkward.file("cities");
    Path zurich = Cli.file(folder, "z.txt", "Zürich\n");
    Cli.file(folder, "csv/city=Z%C3%BCrich 100%+/a.csv", "v\n1\n");

    assertThat(Cli.ok("subtract", cities, zurich, "--key", "city", "--rows").lines())
        .containsExactly("v,city", "2,Oslo");
    assertThat(Cli.ok("union", cities, "--key", "v", "--where", "city = 'Zürich'").lines())
        .containsExactly("1");
    assertThat(Cli.ok("union", folder.resolve("csv"), "--key", "city").lines())
        .containsExactly("Zürich 100%+");
  }

  @Test
  void anOrcTimestampIsTheSameKeyInEveryZone() {
    Path orc = Awkward.file("time.orc");
    Path copy = folder.resolve("copy.orc");
    Path bySpark = folder.resolve("spark");
    inZone(
        "Asia/Shanghai",
        () -> {
          spark
              .sql("select 'a' as id, timestamp'2024-01-01 09:00:00Z' as at")
              .write()
              .orc(bySpark.toString());
          Cli.ok("intersect", orc, orc, "--key", "id", "--rows", "-o", copy);
          assertThat(spark.read().orc(copy.toString()).collectAsList())
              .isEqualTo(spark.read().orc(orc.toString()).collectAsList());
        });

    for (String zone : List.of("UTC", "Asia/Shanghai", "America/New_York")) {
      inZone(
          zone,
          () ->
              assertThat(
                      Cli.ok(
                              "intersect",
                              Awkward.file("time.parquet"),
                              orc,
                              "--with",
                              bySpark,
                              "--with",
                              copy)
                          .lines())
                  .as(zone)
                  .containsExactly("id,at", "a," + INSTANTS.get(0)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "America/New_York"})
  void oldOrcDatesAreReadInTheirWritersCalendar(String zone) {
    List<String> rows =
        List.of(
            "0001-01-01,0001-01-01T09:00:00Z",
            "1500-03-01,1500-03-01T09:00:00Z",
            "2024-01-31,2024-01-31T09:00:00Z");
    Path file = Awkward.file("old-dates.orc");
    Path copy = folder.resolve("copy.orc");

    inZone(
        zone,
        () -> {
          Cli.ok("dedupe", file, "-o", copy);
          for (Path one : List.of(file, copy)) {
            assertThat(Cli.ok("union", one, "--sort").lines().stream().skip(1)).isEqualTo(rows);
            assertThat(
                    Cli.ok("union", one, "--key", "day", "--where", "day = date'0001-01-01'")
                        .lines())
                .containsExactly("0001-01-01");
          }
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"nanos.orc", "nanos-int96.parquet"})
  void nanosecondsThatSparkWouldDropAreRefusedInKeysAndRows(String name) {
    Path file = Awkward.file(name);

    for (String key : List.of("--key=at", "--key-expr=concat(id, AT)")) {
      assertThat(Cli.fails(2, "union", file, key)).contains(name, "\"at\"", "truncateNanos=true");
    }
    assertThat(Cli.fails(2, "union", file, "--key-expr", "to_json(nested)")).contains("\"nested\"");
    assertThat(Cli.fails(2, "dedupe", file, "--key", "id")).contains("\"at\"");
    assertThat(Cli.ok("union", file, "--key", "whole", "--sort").lines())
        .containsExactly("2024-01-01T09:00:00.123456Z", "2024-01-01T09:00:00.123457Z");
    assertThat(
            Cli.ok("union", file, "--key", "id", "--where", "at > '2024-01-01'", "--sort").lines())
        .containsExactly("a", "c");
    assertThat(Cli.ok("union", file, "--key", "at", "--option", "truncateNanos=true").lines())
        .containsExactly("2024-01-01T09:00:00.123456Z");
  }

  @Test
  void anOrcTimestampThatTheMachinesZoneSkipsIsRefused() {
    Path file = Awkward.file("skipped-hour.orc");

    inZone(
        "America/New_York",
        () -> assertThat(Cli.fails(2, "union", file, "--key", "at")).contains("TZ=GMT"));
    inZone(
        "GMT",
        () ->
            assertThat(Cli.ok("union", file, "--key", "at").lines())
                .containsExactly("2024-03-10T02:30:00Z"));
  }

  @Test
  void textThatIsStoredAsPlainBinaryIsRefusedWithBothReadings() {
    Path binary = Awkward.file("binary-text.parquet");
    Path text = Cli.file(folder, "a.txt", "a@example.com\n");

    assertThat(Cli.fails(2, "subtract", text, binary))
        .contains("binaryAsString=true", "binaryAsString=false");
    assertThat(Cli.ok("subtract", text, binary, "--option", "binaryAsString=true").lines())
        .isEmpty();
    assertThat(Cli.ok("union", binary, "--option", "binaryAsString=false").lines())
        .contains("61406578616d706c652e636f6d");
    assertThat(Cli.ok("intersect", binary, binary, "--count").lines()).containsExactly("2");
  }

  @Test
  void thePaddingOfCharIsNoPartOfAKey() throws SQLException {
    Path text = Cli.file(folder, "a.txt", "k1\n");
    String url = "jdbc:h2:mem:padded";
    spark.sql(
        "create table padded (k char(8)) using parquet location '" + folder.resolve("t") + "'");
    try (Connection database = DriverManager.getConnection(url);
        Statement sql = database.createStatement()) {
      spark.sql("insert into padded values ('k1')");
      sql.execute(
          "create table padded (k char(8), t timestamp) as values ('k1', timestamp '2024-01-01 09:00:00')");
      List<String> jdbc = List.of("--left-format", "jdbc", "--option", "url=" + url);

      assertThat(Cli.ok("intersect", "padded", text, "--left-format", "table").lines())
          .containsExactly("k1");

      assertThat(Cli.ok("intersect", "padded", text, jdbc, "--key", "k", "--rows").lines())
          .containsExactly("K,T", "\"k1      \"," + INSTANTS.get(0));
    } finally {
      spark.sql("drop table padded");
    }
  }

  @Test
  void aSavedSetsUpperHalfDoesNotMissUnsignedIntegersInSilence() {
    Path set = folder.resolve("set.roaring64");
    Cli.ok("bitmap", "build", Cli.file(folder, "a.txt", Long.MIN_VALUE + "\n"), "-o", set);
    Path unsigned = save("unsigned", "select cast(9223372036854775808 as decimal(20,0)) as n");

    String refusal = Cli.fails(2, "intersect", set, unsigned);
    String expression = StringUtils.substringBetween(refusal, "'");
    assertThat(Cli.ok("intersect", set, unsigned, "--left-key-expr", expression).lines())
        .containsExactly("9223372036854775808");
    assertThat(Cli.ok("intersect", set, unsigned, "--left-key-expr", "key").lines()).isEmpty();
    assertThat(Cli.ok("intersect", set, folder.resolve("a.txt"), "--count").lines())
        .containsExactly("1");
  }

  private static List<String> parquetColumns(Path file) throws IOException {
    var input =
        HadoopInputFile.fromPath(new org.apache.hadoop.fs.Path(file.toUri()), new Configuration());
    try (var reader = ParquetFileReader.open(input)) {
      return reader.getFileMetaData().getSchema().getFields().stream()
          .map(Object::toString)
          .toList();
    }
  }

  private static void inZone(String zone, Runnable action) {
    TimeZone own = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    try {
      action.run();
    } finally {
      TimeZone.setDefault(own);
    }
  }

  private Path save(String name, String sql) {
    Path table = folder.resolve(name);
    spark.sql(sql).coalesce(1).write().parquet(table.toString());
    return table;
  }
}

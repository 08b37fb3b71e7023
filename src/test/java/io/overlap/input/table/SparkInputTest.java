package io.overlap.input.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.model.PrefilterMode;
import io.overlap.testing.Cli;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparkInputTest {
  private static final AtomicLong NEXT_KEY = new AtomicLong();

  private final SparkSession spark = TestSpark.session();

  @TempDir Path folder;

  @Test
  void integersMatchAcrossTypesAndTextWithoutRounding() {
    Path text = Cli.file(folder, "a.txt", "2147483648\n9007199254740993\n");
    Path longs =
        save(
            "longs",
            "parquet",
            "select * from values (2147483648L), (9007199254740992L), (5L), (null) t(n)");
    Path ints = save("ints", "orc", "select * from values (5), (6), (null) t(n)");
    Path report = folder.resolve("report.json");

    for (List<String> method :
        List.of(List.<String>of(), List.of("--integers"), List.of("--approx"))) {
      assertThat(Cli.ok("intersect", text, longs, method).lines()).containsExactly("2147483648");
    }
    assertThat(Cli.ok("intersect", ints, longs, "--approx").lines()).containsExactly("5");
    assertThat(Cli.ok("intersect", ints, longs, "--report", report).lines()).containsExactly("5");
    assertThat(Cli.json(report).get("method").asText()).isEqualTo("bitmap");
    assertThat(Cli.json(report).get("inputs").findValuesAsText("missingKeys"))
        .containsExactly("1", "1");
  }

  @Test
  void partitionColumnsAreColumnsAndKeepTheirSpelling() {
    Path table = folder.resolve("a [1], b");
    spark
        .sql("select * from values (1, '007', 2024), (2, '8', 2025) t(id, zip, year)")
        .write()
        .partitionBy("zip", "year")
        .parquet(table.toString());
    Path zips = Cli.file(folder, "zips.txt", "007\n");

    assertThat(
            Cli.ok("intersect", table, zips, "--key", "zip", "--rows", "--output-format", "jsonl")
                .lines())
        .containsExactly("{\"id\":1,\"zip\":\"007\",\"year\":2024}");
    assertThat(Cli.ok("union", table, "--key", "id", "--where", "year > 2024").lines())
        .containsExactly("2");

    assertThat(Cli.ok("union", table + "/zip=0*").lines())
        .containsExactly("id,zip,year", "1,007,2024");

    spark.sql("select 3 as id").write().mode("append").parquet(table.toString());
    assertThat(Cli.fails(2, "union", table, "--key", "id"))
        .contains("outside the partition folders");
  }

  @Test
  void nestedFoldersAndAddedColumnsAreRead() {
    save("all/old", "parquet", "select named_struct('id', 'a') as user");
    save("all/new/er", "parquet", "select named_struct('id', 'b') as user, 'x' as added");

    assertThat(
            Cli.ok("union", folder.resolve("all"), "--key", "User.ID,added", "--optional-key")
                .lines())
        .containsExactlyInAnyOrder("user.id,added", "a,", "b,x");
  }

  @Test
  void aFileNamedOutrightIsReadWhateverItsName() throws IOException {
    Path part;
    try (Stream<Path> files = Files.list(save("a", "parquet", "select 'a' as k"))) {
      part = files.filter(file -> file.toString().endsWith(".parquet")).findAny().orElseThrow();
    }

    for (String name : List.of("_optout.parquet", "12:30 é%20.parquet")) {
      assertThat(Cli.ok("union", Files.copy(part, folder.resolve(name))).lines())
          .containsExactly("a");
    }
  }

  @Test
  void aDamagedFileFailsTheJobEvenIfTheSessionWouldPassOverIt() {
    Path table = save("a", "parquet", "select 'a' as k");
    Cli.file(table, "z.parquet", "k\nb\nthis is no Parquet file\n");

    spark.conf().set("spark.sql.files.ignoreCorruptFiles", true);
    try {
      assertThat(Cli.fails(2, "union", table, "--count")).contains("z.parquet");
    } finally {
      spark.conf().unset("spark.sql.files.ignoreCorruptFiles");
    }
  }

  @Test
  void aCatalogTableIsReadAndItsFilesAreSafeFromTheOutput() {
    Path files =
        save("people", "parquet", "select * from values ('Ann', 1.5d), ('Bo', 2d) t(name, score)");
    spark.sql("create table people using parquet location '" + files + "'");
    try {
      List<String> command = List.of("union", "people", "--format", "table");

      assertThat(Cli.ok(command, "--key", "name").lines()).containsExactlyInAnyOrder("Ann", "Bo");
      assertThat(Cli.fails(2, command)).contains("'score'", "floating-point", "--key");
      assertThat(Cli.fails(2, command, "--key", "name", "-o", files, "--overwrite"))
          .contains("input");
      assertThat(Cli.fails(2, "union", "nobody", "--format", "table"))
          .contains("nobody", "cannot be found");
    } finally {
      spark.sql("drop table people");
    }
  }

  @Test
  void aDatabaseIsReadByJdbcAndNoOptionsValueIsShown() throws SQLException, IOException {
    String url = "jdbc:h2:mem:private-shop";
    Path report = folder.resolve("report.json");
    List<Object> command =
        List.of(
            "subtract",
            "customers",
            Cli.file(folder, "b.txt", "bo@x\n"),
            "--key",
            "email",
            "--left-format",
            "jdbc",
            "--report",
            report,
            "--option",
            "user=ann-admin");
    try (Connection database = DriverManager.getConnection(url, "ann-admin", "open-sesame");
        Statement sql = database.createStatement()) {
      sql.execute("create table customers (id int, email varchar(9))");
      sql.execute("insert into customers values (1, 'ann@x'), (2, 'bo@x'), (3, null)");

      Cli ran =
          Cli.ok(command, "--option", "url=" + url, "--option", "password=open-sesame", "--rows");
      assertThat(ran.lines()).containsExactly("ID,EMAIL", "1,ann@x", "3,");
      String shown = ran.err() + Files.readString(report);

      String refused =
          Cli.fails(2, command, "--option", "url=" + url, "--option", "password=wrong-guess");
      assertThat(refused).contains("Wrong user name or password");
      shown += refused + Files.readString(report);
      shown +=
          Cli.fails(2, command, "--option", "url=jdbc:unknown:private-shop")
              + Files.readString(report);
      shown += Cli.fails(2, command, "--option", "open-sesame");
      shown += Cli.fails(2, command, "--option", "password", "open-sesame");
      shown += Cli.fails(2, command, "--optoin", "password=open-sesame");

      assertThat(shown).doesNotContain("private-shop", "ann-admin", "open-sesame", "wrong-guess");
    }
  }

  @Test
  void aDatasetThatDiffersAtEachReadIsReadOnce() {
    // Keys count up over all reads, so the first read gives 0 to 19,999 and a later one others.
    NEXT_KEY.set(0);
    MapFunction<Long, String> nextKey = id -> "key-" + NEXT_KEY.getAndIncrement();
    Dataset<Row> changing = spark.range(0, 20_000, 1, 2).map(nextKey, Encoders.STRING()).toDF();
    Dataset<Row> fixed = spark.range(15_000, 100_000).selectExpr("concat('key-', id) as value");
    var settings = spark.conf().getAll();

    SetOperation subtract =
        Overlap.on(spark)
            .with(Options.defaults().withPrefilter(PrefilterMode.ON))
            .subtract(Input.attached("changing", changing), Input.attached("fixed", fixed));

    assertThat(subtract.count()).isEqualTo(15_000);
    assertThat(NEXT_KEY).as("rows computed").hasValue(20_000);
    assertThat(spark.conf().getAll()).isEqualTo(settings);
  }

  private Path save(String name, String format, String sql) {
    Path table = folder.resolve(name);
    spark.sql(sql).coalesce(1).write().format(format).save(table.toString());
    return table;
  }
}

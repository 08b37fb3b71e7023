package io.overlap.output;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.output.publish.Publication;
import io.overlap.spark.storage.Storage;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A catalog's table of files is created and replaced as safely as a folder. */
class FileTableTest {
  private static final List<String> OVER_T = List.of("--output-table", "depot.t", "--overwrite");

  private final SparkSession spark = TestSpark.session();
  @TempDir Path folder;
  private Path location;

  @BeforeEach
  void createADatabase() {
    spark.sql("create database depot location '" + folder + "/depot'");
    location = folder.resolve("depot/t");
  }

  @AfterEach
  void dropIt() {
    spark.sql("drop database depot cascade");
  }

  @Test
  void itKeepsItsPermissionsAndIsNotReplacedOverOtherFiles() throws IOException {
    createWithOneRow("using parquet");
    Files.setPosixFilePermissions(location, fromString("rwx------"));
    Path notes = file(location, "notes.txt", "mine");

    assertThat(fails(2, result("('a', 'b')"), OVER_T)).contains("holds notes.txt");
    Files.move(notes, location.resolve("000000_0"));
    file(location, "export.parquet", "");
    ok(result("('a', 'b')"), OVER_T);

    assertThat(rows("depot.t")).containsExactly("a|b");
    assertThat(Files.getPosixFilePermissions(location)).isEqualTo(fromString("rwx------"));
    assertThat(names(location.getParent())).containsExactly("t");
  }

  @Test
  void aWriteThatFailsLeavesTheOldRows() {
    spark.sql("select 'old' as k, 'row' as v").write().parquet(location.toString());
    // The tasks that write this table cannot load the lzo codec.
    spark.sql(
        "create table depot.t using parquet options (compression 'lzo') location '%s'"
            .formatted(location));

    fails(1, result("('a', 'b')"), OVER_T);
    assertThat(rows("depot.t")).containsExactly("old|row");
  }

  @Test
  void valuesThatTheFormatWouldChangeLeaveTheOldRows() {
    createWithOneRow("using csv");

    assertThat(fails(2, result("('a', 'b'), ('c', 'd\\ne')"), OVER_T))
        .contains("3 rows for the result's 2");
    assertThat(fails(2, result("('a', '')"), OVER_T)).contains("other values");
    assertThat(rows("depot.t")).containsExactly("old|row");

    ok(result("('a', ' b '), ('c', null)"), OVER_T);
    assertThat(rows("depot.t")).containsExactly("a| b ", "c|null");
  }

  @Test
  void theTablesOptionsDecideWhatItCanHold() {
    createWithOneRow("using csv options (multiLine true, header true, sep ';')");

    ok(result("('a', 'b;\\nc')"), OVER_T);
    assertThat(rows("depot.t")).containsExactly("a|b;\nc");
  }

  @Test
  void jsonKeepsMicroseconds() {
    spark.sql(
        "create view depot.given as select 1 as k, timestamp'2020-01-02 03:04:05.678901' as at");
    spark.sql("create table depot.t (k int, at timestamp) using json");

    ok("dedupe", "depot.given", "--format=table", "--key=k", OVER_T);
    assertThat(rows("depot.t")).isEqualTo(rows("depot.given"));
  }

  @Test
  void theNextRunUndoesASwapThatWasKilled() throws IOException {
    createWithOneRow("using parquet");
    Storage storage = Storage.onDriver(spark.sparkContext().hadoopConfiguration());
    try (var killed =
        new Publication(
            storage,
            storage.resolve(location + ""),
            Publication.Shape.FOLDER,
            Publication.Existing.REPLACE)) {
      Path work = Storage.localFile(killed.staged()).toPath().getParent();
      Files.move(work.resolve("staging"), work.resolve("clearing"));
      Files.move(location, work.resolve("old"));

      assertThat(fails(2, result("('a', 'b')"), "--output-table=depot.t"))
          .contains("already exists");
      assertThat(rows("depot.t")).containsExactly("old|row");
    }
  }

  @Test
  void aNewTableIsNotCreatedWithAPartitionValueThatWouldBecomeNull() throws IOException {
    List<String> output = List.of("--output-table", "depot.t", "--partition-by", "v");

    assertThat(fails(2, result("('a', '')"), output)).contains("other values");
    assertThat(spark.catalog().tableExists("depot.t")).isFalse();
    assertThat(names(location.getParent())).isEmpty();

    ok(result("('a', null), ('b', '01'), ('c', 'x:/ %y')"), output);
    ok(result("('d', null), ('e', '01'), ('f', 'x:/ %y')"), OVER_T);
    assertThat(rows("depot.t")).containsExactly("d|null", "e|01", "f|x:/ %y");
  }

  @Test
  void theCatalogsPartitionsStatisticsAndCacheFollowTheFiles() {
    createWithOneRow("using json partitioned by (v)");
    spark.sql("insert into depot.t values ('old', 'kept')");
    spark.sql("analyze table depot.t compute statistics");
    spark.sql("cache table depot.t");

    ok(result("('a', 'kept'), ('b', 'new'), ('c', 'new')"), OVER_T);

    assertThat(rows("depot.t")).containsExactly("a|kept", "b|new", "c|new");
    assertThat(query("show partitions depot.t")).containsExactly("v=kept", "v=new");
    assertThat(query("describe extended depot.t")).noneMatch(line -> line.contains("2 rows"));
  }

  @Test
  void aPartitionElsewhereIsRefused() {
    createWithOneRow("using parquet partitioned by (v)");
    spark.sql("alter table depot.t add partition (v = 'far') location '" + folder + "/far'");

    assertThat(fails(2, result("('a', 'b')"), OVER_T)).contains("v=far with a location");
    assertThat(rows("depot.t")).containsExactly("old|row");
  }

  @Test
  void bucketsAndPaddingAreKept() throws IOException {
    spark.sql(
        "create table depot.t (k string, v char(3)) using orc clustered by (k) into 4 buckets");

    ok(result("('a', 'x'), ('b', 'y'), ('c', 'z')"), OVER_T);

    assertThat(rows("depot.t where k = 'b'")).containsExactly("b|y  ");
    assertThat(rows("orc.`" + location + "`")).contains("b|y  ");
    assertThat(names(location)).anyMatch(name -> name.matches("part-.*_0000[0-3]\\..*"));
  }

  @Test
  void aNewTableTakesOnlyAFolderThatAnEarlierRunLeftForIt() {
    file(location, "part-0.parquet", "another table's");
    assertThat(fails(2, result("('a', 'b')"), OVER_T)).contains("holds files already");

    file(location, "_not_in_catalog", "");
    ok(result("('a', 'b')"), "--output-table", "depot.t");
    assertThat(rows("depot.t")).containsExactly("a|b");
    assertThat(location.resolve("_not_in_catalog")).doesNotExist();
  }

  @Test
  void aSourceThatIsNotKnownToCommitAtomicallyIsRefused() {
    assertThat(fails(2, result("('a', 'b')"), OVER_T, "--output-format", "noop"))
        .contains("not known to commit atomically", "Parquet");
    assertThat(fails(2, result("('a', 'b')"), "-o", folder.resolve("out"), "--output-format=noop"))
        .contains("not known to commit atomically");
  }

  private void createWithOneRow(String definition) {
    spark.sql("create table depot.t (k string, v string) " + definition);
    spark.sql("insert into depot.t values ('old', 'row')");
  }

  /** A command whose result is these {@code values} of k and v. */
  private List<String> result(String values) {
    spark.sql(
        "create or replace view depot.given as select k, string(v) as v from values %s as given(k, v)"
            .formatted(values));
    return List.of("dedupe", "depot.given", "--format=table", "--key=k");
  }

  private List<String> rows(String from) {
    return query("select * from " + from);
  }

  private List<String> query(String sql) {
    return spark.sql(sql).collectAsList().stream().map(row -> row.mkString("|")).sorted().toList();
  }

  private static List<String> names(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.map(entry -> entry.getFileName().toString()).toList();
    }
  }
}

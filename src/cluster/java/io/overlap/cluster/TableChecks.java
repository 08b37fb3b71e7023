package io.overlap.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.testing.Awkward;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real Delta, Iceberg, Avro and Hive tables, from which bob was deleted, under spark-submit. */
class TableChecks {
  private static final String TABLES =
      """
      create temporary view people as
        select /*+ coalesce(1) */ * from values ('ann', 1), ('bob', 1), ('cy', 2) t(email, day);
      create table in_delta using delta partitioned by (day) location '%1$s/delta'
        tblproperties ('delta.enableDeletionVectors' = 'true') as select * from people;
      delete from in_delta where email = 'bob';
      create table expiring using delta partitioned by (day) location '%1$s/expiring'
        as select * from people;
      delete from expiring where day = 2;
      create table lake.db.people using iceberg partitioned by (day)
        tblproperties ('write.delete.mode' = 'merge-on-read') as select * from people;
      delete from lake.db.people where email = 'bob';
      insert overwrite directory '%1$s/avro/day=1' using avro select 'ann' as email, 1 as n;
      insert overwrite directory '%1$s/avro/day=2' using avro select 'cy' as email, 2L as n, 'x' as added;
      create table in_hive (email char(8)) stored as textfile;
      insert into in_hive values ('ann'), ('cy');
      """;

  private static Path folder;

  @BeforeAll
  static void writeTheTables() throws Exception {
    folder = Child.folder("tables");
    List<String> command =
        new ArrayList<>(
            List.of(
                Spark.FOUR.home() + "/bin/spark-sql",
                "--master",
                "local[2]",
                "--jars",
                jars(),
                "-e",
                TABLES.formatted(folder)));
    Stream.concat(
            catalogs(folder).entrySet().stream().map(Object::toString),
            Stream.of(
                "spark.ui.enabled=false",
                "spark.sql.shuffle.partitions=1",
                "spark.databricks.delta.snapshotPartitions=1"))
        .forEach(setting -> command.addAll(List.of("--conf", setting)));
    try (var sql = new Child(Spark.FOUR.process(command.toArray(String[]::new)), folder)) {
      assertThat(sql.exitCode()).as(sql::tail).isZero();
    }
    Files.writeString(folder.resolve("live.txt"), "ann\ncy\n");
  }

  @Test
  void aTablesFolderIsReadThroughItsOwnSourceWithNoSetting() throws Exception {
    // The deletes left bob in the data files.
    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files.map(Path::toString))
          .anyMatch(name -> name.contains("/delta/deletion_vector_"))
          .anyMatch(name -> name.endsWith("-deletes.parquet"));
    }

    succeeds(
        submit(folder),
        "compare",
        "live.txt",
        "delta",
        "--with",
        "lake/db/people",
        "--with",
        "avro",
        "--key",
        "email",
        "--max-result",
        0);
  }

  @Test
  void aCatalogsTablesAreFoundByName() throws Exception {
    Submit submit = submit(folder);
    lake(folder).forEach(submit::set);
    // Partitions this small are cut anew, as those of a huge table are.
    submit.set("spark.sql.files.maxPartitionBytes", "1k");

    succeeds(
        submit,
        "compare",
        "live.txt",
        "in_hive",
        "--with",
        "in_delta",
        "--with",
        "lake.db.people",
        "--right-format",
        "table",
        "--key",
        "email",
        "--max-result",
        0);
  }

  @Test
  void aJobOnDeltaRunsAgainAfterADeleteThatOnlyChangesTheLog() throws Exception {
    Object[] command = {
      "subtract", "expiring", "none.txt", "--format=delta", "--right-format=text", "--key=email",
      "--rows", "--left-where=email <> 'bob'", "-o", "rows.csv", "--skip-existing", "--overwrite"
    };
    Files.writeString(folder.resolve("none.txt"), "nobody\n");
    Path rows = folder.resolve("rows.csv");
    // Without its last commit, the table is as it was before the delete.
    Path commit = folder.resolve("expiring/_delta_log/00000000000000000001.json");
    Path setAside = Files.move(commit, folder.resolve("commit.json"));

    assertThat(succeeds(submit(folder), command)).contains("will never skip this job");
    assertThat(Files.readAllLines(rows)).containsExactlyInAnyOrder("email,day", "ann,1", "cy,2");

    Files.move(setAside, commit);
    succeeds(submit(folder), command);
    assertThat(rows).hasContent("email,day\nann,1\n");
  }

  @Test
  void aTableIsWrittenToHivesMetastoreWithNoSetting() throws Exception {
    succeeds(
        submit(folder), "union", "live.txt", "--output-table=written", "--output-format=delta");

    assertThat(folder.resolve("spark-warehouse/written/_delta_log")).isNotEmptyDirectory();
  }

  @ParameterizedTest
  @EnumSource
  void whatArrowWritesIsReadByEachLineOfSpark(Spark spark) throws Exception {
    Path own = Child.folder("arrow");
    Path nanos = Awkward.file("nanos.parquet");
    try (Application overlap =
        new Submit(spark, "local[2]", own).withEnvironment("TZ", "Asia/Shanghai").application()) {
      overlap.ok("intersect", nanos, nanos, "--key", "id", "--rows", "-o", own + "/nanos.parquet");
      overlap.ok(
          "intersect",
          Awkward.file("time.orc"),
          nanos,
          "--key",
          "id",
          "--rows",
          "-o",
          own + "/time.orc");

      assertThat(overlap.ok("subtract", own + "/nanos.parquet", own + "/time.orc"))
          .containsExactly("id,at", "b,2024-01-01T09:00:00.123456789Z");
      assertThat(overlap.ok("union", Awkward.file("widths"), "--key", "id", "--sort"))
          .containsExactly("1", "1099511627776");
      assertThat(overlap.ok("union", Awkward.file("uuid.parquet")))
          .contains("00000000-0000-4000-8000-00000000000a,a@example.com");
      assertThat(overlap.ok("union", Awkward.file("old-dates.orc")))
          .contains("0001-01-01,0001-01-01T09:00:00Z");
      for (String name : List.of("nanos.orc", "nanos-int96.parquet")) {
        assertThat(overlap.fails(2, "union", Awkward.file(name), "--key", "at"))
            .contains("truncateNanos");
      }
      Path odd = Awkward.file("odd-types.parquet");
      assertThat(overlap.ok("union", odd, "--key", "id")).containsExactly("a");
      assertThat(
              overlap.ok("union", Awkward.file("cities"), "--key", "city", "--where", "city > 'P'"))
          .containsExactly("Zürich");
      for (String codec : List.of("xz", "snappy", "lz4", "deflate", "zst")) {
        String file = own + "/live." + codec;
        overlap.ok("union", folder + "/live.txt", "-o", file);
        assertThat(overlap.ok("union", file, "--sort")).as(codec).containsExactly("ann", "cy");
      }
    }
  }

  /** The settings of Iceberg's catalog {@code lake}. */
  private static Map<String, String> lake(Path folder) {
    return Map.of(
        "spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type", "hadoop",
        "spark.sql.catalog.lake.warehouse", folder + "/lake");
  }

  /** Those and Delta's, for a session that the command line does not start itself. */
  static Map<String, String> catalogs(Path folder) {
    var settings = new HashMap<>(lake(folder));
    settings.put(
        "spark.sql.extensions",
        "io.delta.sql.DeltaSparkSessionExtension,org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions");
    settings.put(
        "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    return settings;
  }

  private static String jars() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("target", "table-jars").toAbsolutePath())) {
      return files.map(Path::toString).collect(Collectors.joining(","));
    }
  }

  static Submit submit(Path folder) throws IOException {
    return new Submit(Spark.FOUR, "local[2]", folder)
        .withJars(jars())
        .set("spark.databricks.delta.snapshotPartitions", 1);
  }

  private static String succeeds(Submit submit, Object... arguments) throws Exception {
    try (Child run = submit.command(arguments)) {
      assertThat(run.exitCode()).as(run::tail).isZero();
      return run.log();
    }
  }
}

package io.overlap.cluster;

import static io.overlap.testing.Cli.file;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

/** Tables of a real PostgreSQL, on two executors that have its driver only through the jars. */
class PostgresChecks {
  private static final String STAGING =
      "select tablename from pg_tables where tablename like 'overlap%'";

  private static Postgres postgres;
  private static Standalone cluster;
  private static Application app;

  @BeforeAll
  static void start() throws Exception {
    postgres = new Postgres();
    postgres.sql(
        """
        create user loader; create user reader; create user everybody;
        create schema shop authorization loader;
        alter default privileges for user loader grant select on tables to everybody, public
        """);
    cluster = new Standalone(Spark.FOUR);
    app =
        postgres
            .asCatalog(cluster.submit(), "pg", "loader")
            .set("spark.speculation", true)
            .set("spark.speculation.quantile", 0.5)
            .set("spark.speculation.minTaskRuntime", "2s")
            .set("spark.speculation.efficiency.enabled", false)
            .set("spark.scheduler.minRegisteredResourcesRatio", 1)
            .application();
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable each : new AutoCloseable[] {app, cluster, postgres}) {
      if (each != null) {
        each.close();
      }
    }
  }

  @AfterEach
  void noStagingTableIsLeft() throws Exception {
    assertThat(postgres.sql(STAGING)).isEmpty();
  }

  @Test
  void aTableKeepsItsKeyChecksAndGrants() throws Exception {
    postgres.sql(
        """
        set role loader;
        create table shop.people (email text primary key check (email <> 'bad'));
        grant select on shop.people to reader
        """);
    String definition =
        "select (oid, relacl, array(select conname from pg_constraint where conrelid = c.oid))::text"
            + " from pg_class c where relname = 'people'";
    List<String> before = postgres.sql(definition);
    app.ok(
        "sql",
        "create table people using jdbc options (url '%s', dbtable 'SHOP.People', driver 'org.postgresql.Driver')"
            .formatted(postgres.url("loader")));

    app.ok(keys("ann", "bob"), "--output-table=people", "--overwrite");
    assertThat(app.fails(2, keys("bad"), "--output-table=people", "--overwrite"))
        .contains("violates check constraint");

    assertThat(postgres.sql(definition)).isEqualTo(before);
    assertThat(
            app.ok(
                "union",
                "shop.people",
                "--format=jdbc",
                "--option",
                "url=" + postgres.url("loader")))
        .containsExactlyInAnyOrder("ann", "bob");
  }

  @Test
  void aTableEqualsItsExportsAndItsCopyInParquet() throws Exception {
    postgres.sql(
        """
        create table kinds as select g id, g % 2 = 0 b, (g / 7.0)::numeric(12, 2) n, (g / 3.0)::real r,
          g / 7.0::float8 * 1e20 d, 'ab'::char(5) c, date '2020-01-01' + g as day,
          (array['', null, 'a,"b"', E'two\\nlines\\t\\\\N', 'NULL'])[1 + g % 5] s,
          timestamptz '2020-06-01 00:00+02' + g * interval '1 hour 0.000001 sec' tz,
          timestamp '2020-01-01' + g * interval '1.5 sec' ts, time '09:00' tm, g * interval '1 day' iv,
          md5(g::text)::uuid u, jsonb_build_object('a', g) j, decode(md5(g::text), 'hex') bytes,
          array[g, null] ints, array['a b', '', null, 'NULL'] texts from generate_series(1, 500) g;
        insert into kinds (id, r, d) values (0, 'NaN', '-Infinity')
        """);
    Path folder = Child.folder("exports");
    try (Connection connection = DriverManager.getConnection(postgres.url())) {
      for (String format : List.of("csv", "text")) {
        try (var out = Files.newOutputStream(folder.resolve(format))) {
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyOut("copy kinds to stdout (header, format %s)".formatted(format), out);
        }
      }
    }
    List<String> table =
        List.of("kinds", "--left-format=jdbc", "--left-option=url=" + postgres.url(), "--key=id");
    app.ok("dedupe", table, "-o", folder.resolve("copy.parquet"));

    for (List<?> copy :
        List.of(
            List.of(folder.resolve("copy.parquet")),
            List.of(folder.resolve("csv"), "--right-format=csv", "--right-null="),
            List.of(
                folder.resolve("text"),
                "--right-format=tsv",
                "--right-null=\\N",
                "--right-option=escape=\\"))) {
      assertThat(app.ok("diff", table, copy, "--count")).as("%s", copy).containsExactly("0");
    }
  }

  @Test
  void aSlowCommitThatIsSpeculatedDoublesNoRow() throws Exception {
    // The first commit waits until other attempts have committed all 2,000 rows.
    postgres.sql(
        """
        create schema slow authorization loader;
        create sequence slow.committed; grant all on slow.committed to loader;
        create function slow.stall() returns trigger language plpgsql as $$ begin
          if nextval('slow.committed') = 1 then
            while (select last_value from slow.committed) <= 2000 loop perform pg_sleep(0.05); end loop;
          end if;
          return null;
        end $$;
        create function slow.arm() returns event_trigger language plpgsql as $$ begin
          execute (select format('create constraint trigger stall after insert on %s initially deferred
            for each row execute function slow.stall()', object_identity)
            from pg_event_trigger_ddl_commands());
        end $$;
        create event trigger arm on ddl_command_end when tag in ('CREATE TABLE') execute function slow.arm()
        """);
    try {
      String[] many = IntStream.range(0, 2000).mapToObj(i -> "k" + i).toArray(String[]::new);
      app.ok(keys(many), "--buckets=4", "--output-table=pg.slow.keys");
    } finally {
      postgres.sql("drop event trigger arm");
    }

    assertThat(postgres.sql("select count(*) || ' ' || count(distinct k) from slow.keys k"))
        .containsExactly("2000 2000");
  }

  @Test
  void aRunWaitsForAnotherWriterAndKeepsItsStagedRowsPrivate() throws Exception {
    postgres.sql("set role loader; create table shop.busy (k text)");
    var run =
        new FutureTask<>(() -> app.ok(keys("mine"), "--output-table=pg.shop.busy", "--overwrite"));
    String staging;
    try (Connection rival = DriverManager.getConnection(postgres.url())) {
      rival.setAutoCommit(false);
      rival.createStatement().execute("insert into shop.busy values ('theirs')");
      new Thread(run).start();
      Await.until(
          () -> run.isDone() || !postgres.sql("select 1 from pg_locks where not granted").isEmpty(),
          () -> "the run to wait for the table");
      staging = postgres.sql(STAGING).get(0);
      assertThat(
              postgres.sql(
                  "select has_table_privilege('everybody', 'shop.%s', 'select')"
                      .formatted(staging)))
          .containsExactly("f");
      // As a killed run leaves it.
      postgres.sql(
          "set role loader; create table shop.%s00000000 ()"
              .formatted(staging.substring(0, staging.length() - 8)));
      rival.commit();
    }
    run.get();

    assertThat(postgres.sql("select * from shop.busy")).containsExactly("mine");
  }

  @Test
  void typedValuesAndOddNamesComeBack() throws Exception {
    app.ok(
        "sql",
        """
        create view typed as select 1 as k, 1.50 as `a "b`, 2.5f as f, true as t, x'00ff' as b, 1y as y,
          date'2020-01-02' as d, timestamp'2020-01-02 03:04:05.678901' as at,
          timestamp_ntz'2020-01-02 03:04:05' as wall, array('x', null) as tags, '' as empty
        """);
    List<String> command =
        List.of(
            "dedupe", "typed", "--format=table", "--key=k", "--output-table=pg.shop.`Odd; name`");
    app.ok(command);

    assertThat(postgres.sql("select (\"a \"\"b\", b, tags)::text from shop.\"Odd; name\""))
        .containsExactly("(1.50,\"\\\\x00ff\",\"{x,NULL}\")");
  }

  @Test
  void whatCannotBeReplacedSafelyIsRefused() throws Exception {
    postgres.sql(
        """
        create table public.closed (k text); grant all on public.closed to loader;
        revoke create on schema public from public;
        create table shop.readable (k text); grant select on shop.readable to loader;
        set role loader;
        create table shop.parent (k text primary key);
        create table shop.child (k text references shop.parent on delete cascade)
        """);

    assertThat(app.fails(2, keys("a"), "--output-table=pg.public.closed", "--overwrite"))
        .contains("staging table", "permission denied");
    assertThat(app.fails(2, keys("a"), "--output-table=pg.shop.readable", "--overwrite"))
        .contains("permission denied");
    assertThat(app.fails(2, keys("a"), "--output-table=pg.shop.parent", "--overwrite"))
        .contains("child, whose foreign key");
  }

  @Test
  void aTableIsRefusedIfDeletingItsRowsWouldTakeOthersOrLeaveSome() throws Exception {
    postgres.sql(
        """
        set role loader;
        create table shop.base (k text); create table shop.heir (extra text) inherits (shop.base);
        create table shop.parted (k text) partition by list (k);
        create table shop.piece partition of shop.parted (primary key (k)) default;
        create table shop.hiding (k text);
        alter table shop.hiding enable row level security, force row level security;
        create policy shown on shop.hiding using (k <> 'hidden')
        """);
    app.ok(keys("a"), "--output-table=pg.shop.parted", "--overwrite");
    postgres.sql("create table shop.kid (k text references shop.piece on delete cascade)");

    assertThat(app.fails(2, keys("a"), "--output-table=pg.shop.parted", "--overwrite"))
        .contains("shop.kid refers to a partition");
    assertThat(app.fails(2, keys("a"), "--output-table=pg.shop.base", "--overwrite"))
        .contains("heir inherits from it");
    assertThat(app.fails(2, keys("a"), "--output-table=pg.shop.hiding", "--overwrite"))
        .contains("row-level security");
  }

  @Test
  void aTableIsCopiedExactlyOrNotAtAll() throws Exception {
    postgres.sql(
        """
        set role loader;
        create table shop.source (id uuid, doc jsonb, n numeric, day date);
        create table shop.copy (like shop.source);
        insert into shop.source values (gen_random_uuid(), '{"a": 1}', 0.5, '2026-01-31')
        """);
    List<String> copy =
        List.of(
            "dedupe",
            "pg.shop.source",
            "--format=table",
            "--key=id",
            "--output-table=pg.shop.copy",
            "--overwrite");
    app.ok(copy);
    assertThat(postgres.sql("select count(*) from (table shop.copy intersect table shop.source) t"))
        .containsExactly("1");

    postgres.sql("update shop.source set day = 'infinity'");
    assertThat(app.fails(2, copy)).contains("an infinite date");
    postgres.sql(
        "insert into shop.source (n) values (0.33333333333333333333), (0.33333333333333333334)");
    List<String> read =
        List.of(
            "union", "shop.source", "--format=jdbc", "--option", "url=" + postgres.url("loader"));
    assertThat(app.fails(2, read, "--key=n")).contains("more than 18 decimal places");
    assertThat(app.ok(read, "--key=n", "--option", "customSchema=n string")).hasSize(3);
    assertThat(app.ok(read, "--key=id")).hasSize(1);
  }

  private static List<Object> keys(String... keys) {
    String lines = String.join("\n", keys) + "\n";
    Path file = file(cluster.folder(), "keys" + lines.hashCode() + ".txt", lines);
    return List.of("union", file);
  }
}

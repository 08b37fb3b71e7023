package io.overlap.api;

import static io.overlap.model.Normalization.LOWER;
import static io.overlap.model.Normalization.TRIM;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lower;
import static org.apache.spark.sql.functions.not;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.CountOptions;
import io.overlap.model.DedupeOptions;
import io.overlap.model.DiffOptions;
import io.overlap.model.FilterOptions;
import io.overlap.model.FilterOutput;
import io.overlap.model.Guards;
import io.overlap.model.Input;
import io.overlap.model.KeptRow;
import io.overlap.model.Options;
import io.overlap.model.Output;
import io.overlap.model.Report;
import io.overlap.model.Tolerance;
import io.overlap.store.BloomFilter;
import io.overlap.store.BloomFilterFile;
import io.overlap.testing.Cli;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/java-api.md. */
class DocumentedExamplesTest {
  private final SparkSession spark = TestSpark.session();
  private final Dataset<Row> people =
      spark.sql("values (1, 'Ann@x.org'), (2, 'bo@x.org'), (3, null)").toDF("id", "email");
  @TempDir Path folder;

  @Test
  void everyExampleOnThePageIsInThisFile() throws IOException {
    String source =
        Files.readString(Path.of("src/test/java/io/overlap/api/DocumentedExamplesTest.java"));
    var examples =
        Pattern.compile("(?s)```java\n(.*?)```")
            .matcher(Files.readString(Path.of("docs/java-api.md")));
    assertThat(examples.results().toList())
        .isNotEmpty()
        .allSatisfy(example -> assertThat(source).containsIgnoringWhitespaces(example.group(1)));
  }

  @Test
  void pathsInAndFilesOut() {
    Cli.file(folder, "a.txt", "tea\ncoffee\nmilk\n");
    Cli.file(folder, "b.csv", "query,n\ntea,1\ncoffee,2\n");

    Overlap overlap = Overlap.on(spark);
    Report report =
        overlap
            .with(Options.defaults().withGuards(Guards.none().withMinInputRows(1)))
            .intersect(Input.of(folder + "/a.txt"), Input.of(folder + "/b.csv").withKey("query"))
            .writeTo(Output.to(folder + "/both.txt").withSorting());

    assertThat(report.count()).isEqualTo(2);
    assertThat(folder.resolve("both.txt")).hasContent("coffee\ntea\n");
  }

  @Test
  void countsDuplicatesChangesAndUnseenKeys() {
    Cli.file(folder, "b.csv", "query,n\ntea,1\ncoffee,2\ntea,3\n");

    Overlap tables = Overlap.on(spark);
    Input queries = Input.of(folder + "/b.csv").withKey("query");
    tables
        .count(CountOptions.defaults().withTop(10), List.of(queries))
        .writeTo(Output.to(folder + "/top.csv"));
    tables.dedupe(KeptRow.LAST, List.of(queries)).writeTo(Output.to(folder + "/latest.csv"));
    Report changes =
        tables.diff(queries, Input.of(folder + "/latest.csv")).writeTo(Output.countOnly());
    DedupeOptions highest = DedupeOptions.keeping(KeptRow.LAST).withOrderBy("n");
    DiffOptions loosely = DiffOptions.defaults().withTolerance("n", Tolerance.parse("1%"));
    tables.dedupe(highest, List.of(queries)).writeTo(Output.to(folder + "/highest.csv"));
    long differing = tables.diff(queries, Input.of(folder + "/highest.csv"), loosely).count();
    long fresh = tables.unseen(queries, folder + "/history", "2026-03-01").count();
    long forgotten = tables.forget(queries, folder + "/history").run().count();

    assertThat(folder.resolve("top.csv")).hasContent("query,count\ntea,2\ncoffee,1\n");
    assertThat(folder.resolve("latest.csv")).hasContent("query,n\ncoffee,2\ntea,3\n");
    assertThat(changes.diff().removed()).isOne();
    assertThat(differing).isOne();
    assertThat(List.of(fresh, forgotten)).containsOnly(2L);
  }

  @Test
  void datasetsAndAFilterAsAColumn() {
    Overlap overlap = Overlap.on(spark);
    Dataset<Row> optOuts = spark.sql("select 'ann@x.org' email");
    String filterFile = folder + "/opt-outs.bloom";
    long missingAddresses;
    long certainlyMailable;

    Input customers =
        Overlap.input("customers", people).withKey("email").withNormalization(TRIM, LOWER);
    Input optedOut = Overlap.input("opt-outs", optOuts);
    try (DatasetResult result = overlap.subtract(customers, optedOut).rows().toDataset()) {
      result.dataset().write().parquet(folder + "/mailable");
      missingAddresses = result.report().inputs().get(0).missingKeys();
    }
    overlap.buildFilter(optedOut, FilterOptions.defaults()).saveTo(FilterOutput.to(filterFile));
    try (Membership optOutFilter = overlap.filter(filterFile).broadcast()) {
      certainlyMailable = people.where(not(optOutFilter.matches(lower(col("email"))))).count();
    }

    assertThat(spark.read().parquet(folder + "/mailable").collectAsList())
        .map(Row::toString)
        .containsExactlyInAnyOrder("[2,bo@x.org]", "[3,null]");
    assertThat(missingAddresses).isEqualTo(1);
    assertThat(certainlyMailable).isEqualTo(2);
  }

  @Test
  void aFilterWithNoSpark() throws IOException {
    Path path = folder.resolve("taken.bloom");

    BloomFilter taken = BloomFilter.create(1_000_000, 0.01);
    taken.add("ann");
    taken.save(path);
    boolean mayBeTaken = BloomFilterFile.open(path).mightContain("ann");

    assertThat(mayBeTaken).isTrue();
  }

  @Test
  void aBitmapAsAColumn() {
    Overlap overlap = Overlap.on(spark);
    Dataset<Long> erasedIds = spark.range(2, 3);
    String bitmapFile = folder + "/erased.roaring";
    List<Row> flagged;

    overlap.bitmap(bitmapFile).build(Overlap.input("erased", erasedIds));
    try (Membership erased = overlap.bitmap(bitmapFile).broadcast()) {
      flagged = people.withColumn("erased", erased.matches(col("id"))).collectAsList();
    }

    assertThat(flagged).map(row -> row.getBoolean(2)).containsExactly(false, true, false);
  }
}

package io.overlap.api;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.model.FilterOptions;
import io.overlap.model.FilterOutput;
import io.overlap.model.Input;
import io.overlap.model.Normalization;
import io.overlap.model.Options;
import io.overlap.model.Output;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.testing.Cli;
import io.overlap.testing.TestSpark;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatasetApiTest {
  private static final AtomicLong NEXT_NUMBER = new AtomicLong();

  private final SparkSession spark = TestSpark.session();
  private final Overlap overlap = Overlap.on(spark);
  @TempDir Path folder;

  @Test
  void keysComeBackTypedAndClosingReleasesEverything() {
    var context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    var heldBefore = List.copyOf(context.getPersistentRDDs().keySet());
    var settingsBefore = spark.conf().getAll();
    Dataset<Row> left =
        spark.range(500).selectExpr("int(id % 50) n", "date_from_unix_date(id % 3) d");
    Dataset<Row> right = left.where("n >= 40");

    try (DatasetResult result =
        overlap.intersect(Overlap.input("l", left), Overlap.input("r", right)).toDataset()) {
      assertThat(result.dataset().schema().simpleString()).isEqualTo("struct<n:int,d:date>");
      assertThat(result.dataset().collectAsList())
          .hasSize((int) result.report().count())
          .containsExactlyInAnyOrderElementsOf(left.intersect(right).collectAsList());
      assertThat(context.getPersistentRDDs()).hasSizeGreaterThan(heldBefore.size());
    }

    assertThat(context.getPersistentRDDs().keySet()).isSubsetOf(heldBefore);
    assertThat((Object) spark.conf().getAll()).isEqualTo(settingsBefore);
  }

  // Each evaluation gives numbers that no earlier one gave, so a second reading would show.
  @ParameterizedTest
  @CsvSource({"long,65536", "string,65536", "string,100000000"})
  void rowsOfADatasetThatNeverReadsTheSameAreDividedExactly(String type, long memoryBytes) {
    NEXT_NUMBER.set(0);
    UDF1<Long, Long> next = id -> NEXT_NUMBER.getAndIncrement();
    Dataset<Row> restless =
        spark
            .range(0, 6000, 1, 3)
            .select(udf(next, DataTypes.LongType).apply(col("id")).cast(type));
    Dataset<Row> evens = spark.range(0, 60_000, 2).select(col("id").cast(type));

    Report report =
        overlap
            .with(Options.defaults().withBucketMemoryBytes(memoryBytes))
            .intersect(
                Overlap.input("restless", restless.toDF("id")), Overlap.input("evens", evens))
            .rows()
            .writeTo(Output.to(folder + "/even.txt"), Output.to(folder + "/odd.txt"));

    assertThat(report.inputs().get(0).rows()).isEqualTo(6000);
    assertThat(numbers("even.txt")).doesNotHaveDuplicates().hasSize(3000).allMatch(n -> n % 2 == 0);
    assertThat(numbers("odd.txt")).doesNotHaveDuplicates().hasSize(3000).allMatch(n -> n % 2 == 1);
    assertThat(NEXT_NUMBER).hasValue(6000);
  }

  @Test
  void aFilterColumnFindsEveryMemberUnderTheFiltersNormalization() {
    Dataset<Row> pairs = spark.range(0, 3000, 1, 2).selectExpr("concat('K', id) name", "id % 7 n");
    Input members = Overlap.input("m", pairs.where("n < 3")).withNormalization(Normalization.LOWER);
    String file = folder + "/f.bloom";
    overlap
        .buildFilter(members, FilterOptions.defaults().withFpp(1e-9))
        .saveTo(FilterOutput.to(file));

    try (Membership filter = overlap.filter(file).broadcast()) {
      assertThat(pairs.where(filter.matches(col("name"), col("n"))).collectAsList())
          .isEqualTo(pairs.where("n < 3").collectAsList());
      assertThatThrownBy(() -> filter.matches(col("name")))
          .isInstanceOf(UsageException.class)
          .hasMessage("The saved keys have 2 columns, and this key has 1.");
    }
  }

  @Test
  void aBitmapColumnTakesTextOfIntegersAndRefusesOtherText() {
    BitmapHandle saved = overlap.bitmap(folder + "/s.roaring64");
    saved.build(Input.of(Cli.file(folder, "ids.txt", "-1\n4294967296\n").toString()));
    Dataset<Row> text = spark.sql("values ('-01'), ('4294967295'), (' 4294967296'), (null), ('x')");

    try (Membership bitmap = saved.broadcast()) {
      assertThat(
              text.limit(4)
                  .select(bitmap.matches(col("col1")))
                  .as(Encoders.BOOLEAN())
                  .collectAsList())
          .containsExactly(true, false, true, false);
      assertThatThrownBy(() -> text.where(bitmap.matches(col("col1"))).count())
          .hasStackTraceContaining("\"x\" is not a signed 64-bit decimal");
    }
  }

  private List<Long> numbers(String name) {
    return spark.read().textFile(folder + "/" + name).collectAsList().stream()
        .map(Long::valueOf)
        .toList();
  }
}

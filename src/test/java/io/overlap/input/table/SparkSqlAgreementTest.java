package io.overlap.input.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.api.DatasetResult;
import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.model.Input;
import io.overlap.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spark SQL's own set operators are the oracle, for keys of each type in each pair of formats. */
class SparkSqlAgreementTest {
  private static final List<String> WORDS =
      List.of(
          "a", "A", " a", "a ", "ab", "b,c", "\"q\"", "c:\\", "é", "e\u0301", "😀", "null", "007",
          "7", "x\ny", "\0", ";", "\t|");

  /** A value of each type from a number {@code n}, such that its text in any format is the key. */
  private static final Map<String, String> VALUES =
      Map.of(
          "string", "word",
          "byte", "tinyint(n * 14 - 128)",
          "int", "int(n * 14 - 128)",
          "long", "if(n % 2 = 0, n * 14 - 128, 9007199254740990 + n)",
          "boolean", "n % 2 = 0",
          "decimal", "cast(n * 10 - 50.25 as decimal(30, 2))",
          "date", "date_add(date'1969-12-25', n)",
          "timestamp", "timestamp_micros((n - 5) * 1000001L)",
          "binary", "cast(word as binary)");

  private final SparkSession spark = TestSpark.session();

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "1, parquet, string, csv, string",
    "2, orc, byte, parquet, long",
    "3, json, string long, csv, string int",
    "4, csv, date decimal boolean, orc, date decimal boolean",
    "5, parquet, timestamp binary, orc, timestamp binary",
    "6, parquet, long string, json, long string"
  })
  void keysAgreeWithIntersectAndExcept(
      long seed, String leftFormat, String leftTypes, String rightFormat, String rightTypes) {
    var random = new Random(seed);
    Dataset<Row> left = randomKeys(random, leftTypes);
    Dataset<Row> right = randomKeys(random, rightTypes);
    Input a = Input.of(save(left, leftFormat, "a").toString()).withKey(left.columns());
    Input b = Input.of(save(right, rightFormat, "b").toString());
    Dataset<Row> present = left.na().drop("all");

    assertAgrees(Overlap.on(spark).intersect(a, b), present.intersect(right));
    assertAgrees(Overlap.on(spark).subtract(a, b), present.except(right));
  }

  private static void assertAgrees(SetOperation ours, Dataset<Row> oracle) {
    try (DatasetResult result = ours.toDataset()) {
      assertThat(asText(result.dataset()))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(asText(oracle));
    }
  }

  private static List<Row> asText(Dataset<Row> keys) {
    return keys.selectExpr(
            Arrays.stream(keys.columns())
                .map(name -> "string(" + name + ")")
                .toArray(String[]::new))
        .collectAsList();
  }

  /**
   * Few enough rows that each side lacks some of the other's keys. A tenth of all cells is null.
   */
  private Dataset<Row> randomKeys(Random random, String types) {
    List<String> names = List.of(types.split(" "));
    var schema = new StructType();
    List<String> columns = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      schema = schema.add("n" + i, DataTypes.IntegerType).add("word" + i, DataTypes.StringType);
      String value = Objects.requireNonNull(VALUES.get(names.get(i)));
      columns.add(value.replaceAll("\\b(n|word)\\b", "$1" + i) + " as k" + i);
    }
    List<Row> rows = new ArrayList<>();
    while (rows.size() < (names.size() == 1 ? 25 : 300)) {
      var cells = new Object[2 * names.size()];
      for (int i = 0; i < cells.length; i += 2) {
        int n = random.nextInt(WORDS.size() + 2);
        if (n < WORDS.size()) {
          cells[i] = n;
          cells[i + 1] = WORDS.get(n);
        }
      }
      rows.add(RowFactory.create(cells));
    }
    return spark.createDataFrame(rows, schema).selectExpr(columns.toArray(String[]::new));
  }

  private Path save(Dataset<Row> rows, String format, String name) {
    Path path = folder.resolve(name);
    rows.write()
        .format(format)
        .option("header", true)
        .option("escape", "\"")
        .option("ignoreLeadingWhiteSpace", false)
        .option("ignoreTrailingWhiteSpace", false)
        .save(path.toString());
    return path;
  }
}

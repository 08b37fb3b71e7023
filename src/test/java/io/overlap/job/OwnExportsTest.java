package io.overlap.job;

import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.testing.Cli;
import io.overlap.testing.RandomValues;
import io.overlap.testing.Tables;
import io.overlap.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A table of every type against Overlap's own copy of it. {@code -Doverlap.fuzz=N} adds seeds. */
class OwnExportsTest {
  private static final int CHANGES_OF_A_COLUMN = 20;

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("overlap.fuzz", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aTableEqualsItsCopyInEachFormatAndEveryChangedValueIsFound(int seed) {
    var values = new RandomValues(new Random(seed));
    List<DataType> types = new ArrayList<>(RandomValues.SCALARS);
    IntStream.range(0, 16).forEach(i -> types.add(values.nestedType(3)));
    var schema = new StructType().add("id", "int");
    for (DataType type : types) {
      schema = schema.add("c" + schema.length(), type);
    }
    List<Row> rows = new ArrayList<>();
    List<Row> changed = new ArrayList<>();
    List<String> cells = new ArrayList<>(List.of("id,column"));
    for (int id = 0; id < CHANGES_OF_A_COLUMN * types.size(); id++) {
      List<Object> row = new ArrayList<>(List.of(id));
      types.forEach(type -> row.add(values.value(type)));
      rows.add(RowFactory.create(row.toArray()));
      int column = 1 + id % types.size();
      row.set(column, values.changed(row.get(column), types.get(column - 1)));
      changed.add(RowFactory.create(row.toArray()));
      cells.add(id + ",c" + column);
    }
    Path table = write("table.parquet", rows, schema);
    Path other = write("changed.parquet", changed, schema);

    for (String format : List.of("csv", "jsonl", "parquet", "orc")) {
      Path copy = folder.resolve(format);
      List<String> nulls = format.equals("csv") ? List.of("--null", "") : List.of();
      String what = format + " of " + schema.toDDL();
      ok("dedupe", table, "--key", "id", "--output-format", format, "-o", copy);

      assertThat(ok("diff", table, copy, nulls).lines().stream().skip(1).limit(2))
          .as(what)
          .isEmpty();
      Cli found =
          ok(
              "diff",
              copy,
              other,
              nulls,
              "--key",
              "id",
              "--cells",
              "--output-format",
              "jsonl",
              "--approx=" + List.of("csv", "orc").contains(format));
      assertThat(
              found.lines().stream()
                  .map(
                      line -> line.replaceFirst(".*?:\"?(\\d+)\"?,\"column\":\"(\\w+).*", "$1,$2")))
          .as(what)
          .containsExactlyInAnyOrderElementsOf(cells.subList(1, cells.size()));
      if (!format.equals("csv")) {
        assertThat(ok("dedupe", copy, copy, "--count").out()).isEqualTo(rows.size() + "\n");
      }
    }
    assertThat(ok("dedupe", table, other, table, "--count").out())
        .isEqualTo(2 * rows.size() + "\n");
  }

  @Test
  void orcRefusesAMapByDateAsItsWriterWouldLoseEntries() {
    Path table =
        Tables.parquet(
            folder.resolve("t.parquet"),
            "select 1 id, array(map(date'2025-01-01', 1, date'2025-01-02', 2)) m");
    assertThat(Cli.fails(2, "dedupe", table, "-o", folder.resolve("t.orc")))
        .contains("keys are dates");
    ok("dedupe", table, "-o", folder.resolve("t.csv"));
    ok("diff", table, folder.resolve("t.csv"), "--max-result", 0);
  }

  private Path write(String name, List<Row> rows, StructType schema) {
    return Tables.write(folder.resolve(name), TestSpark.session().createDataFrame(rows, schema));
  }
}

package io.overlap.input.parquet;

import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.input.Scan;
import io.overlap.model.Input;
import io.overlap.spark.Run;
import io.overlap.testing.Scans;
import io.overlap.testing.TestSpark;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Reads one set of rows as written by pyarrow 25, Polars 1.44, DuckDB 1.5 and fastparquet 2025.12.
 */
class OtherWritersTest {
  private static final String FOLDER = "src/test/resources/writers/";
  private static final Map<String, IntFunction<Object>> COLUMNS =
      Map.of(
          "text", i -> i % 7 == 0 ? null : "clé " + i * i % 1009,
          "few", i -> i % 500 < 40 ? null : "v" + i / 100 % 3,
          "none", i -> null,
          "bytes", i -> "00%02x".formatted(i % 251),
          "tiny", i -> i % 256 - 128,
          "unsigned", i -> (1L << 32) - 1 - i % 97,
          "large", i -> i % 11 == 0 ? null : (i % 300 - 150) * 10_000_000_000_000_000L,
          "day", i -> LocalDate.ofEpochDay(i % 400 - 200));

  @ParameterizedTest
  @CsvSource({
    "pyarrow, text few none bytes tiny unsigned large day, ''",
    "pyarrow-v2-plain, text few none bytes tiny unsigned large day, ''",
    "pyarrow-v2-overflow, text few none bytes tiny unsigned large day, ''",
    "polars, text few none bytes tiny unsigned large day, ''",
    "duckdb, text few none bytes tiny unsigned large day, ''",
    "duckdb-v2, few tiny unsigned, text",
    "fastparquet, text few bytes tiny unsigned, ''"
  })
  void bothReadersGiveTheKeysThatWereWritten(String writer, String fromPages, String fromSpark) {
    Input file = Input.of(FOLDER + writer + ".parquet");
    try (var run = new Run(TestSpark.session())) {
      for (String column : (fromPages + " " + fromSpark).strip().split(" ", -1)) {
        List<String> expected =
            IntStream.range(0, 1500)
                .mapToObj(COLUMNS.get(column))
                .filter(Objects::nonNull)
                .map(Object::toString)
                .toList();
        Input keyed = file.withKey(List.of(column));
        Scan scan = Scans.of(run, keyed, 2000);

        assertThat(scan.source().readsPages()).as(column).isNotEqualTo(column.equals(fromSpark));
        assertThat(Scans.keys(scan)).as(column).isEqualTo(expected);
        assertThat(Scans.keys(Scans.of(run, keyed.withOption("mergeSchema", "true"), 2000)))
            .as(column)
            .isEqualTo(expected);
      }
    }
    ok(
        "diff",
        FOLDER + "pyarrow.parquet",
        file.location(),
        List.of("--key", "few", "--columns", fromPages.replace(' ', ','), "--max-result", 0));
  }
}

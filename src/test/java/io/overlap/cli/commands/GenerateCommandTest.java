package io.overlap.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.testing.Cli;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GenerateCommandTest {
  @TempDir Path folder;

  @Test
  void theManifestHoldsTheAnswersForTheFiles() throws IOException {
    Path data = folder.resolve("data");
    Cli ran =
        Cli.ok("generate", "--preset", "queries-zipf", "--rows", "5k", "--parts", 3, "-o", data);

    List<String> first = Cli.partLines(data.resolve("side=a"));
    Set<String> shared = new HashSet<>(first);
    shared.retainAll(new HashSet<>(Cli.partLines(data.resolve("side=b"))));
    JsonNode manifest = Cli.json(data.resolve("_manifest.json"));
    assertThat(first).hasSize(5000);
    assertThat(new HashSet<>(first)).hasSize(2500).hasSize(manifest.get("distinct").asInt());
    assertThat(shared).hasSize(250).hasSize(manifest.get("intersect").asInt());
    assertThat(ran.out()).isEqualTo(Files.readString(data.resolve("_manifest.json")));
    assertThat(data.resolve("side=a/part-00002.txt")).isNotEmptyFile();
    assertThat(data.resolve("_SUCCESS")).exists();

    assertThat(Cli.fails(2, "generate", "-o", data)).contains("--overwrite");
    Cli.ok("generate", "--preset", "queries-zipf", "--rows", "5k", "-o", data, "--overwrite");
    assertThat(Cli.partLines(data.resolve("side=a"))).isEqualTo(first);
  }

  @Test
  void everyFormatHoldsTheSameRows() throws IOException {
    List<Long> values =
        Cli.partLines(side("integers", "text")).stream().map(Long::valueOf).toList();
    ByteBuffer narrow = littleEndian(side("integers", "u32le").resolve("part-00000.u32le"));
    ByteBuffer wide = littleEndian(side("integers", "i64le").resolve("part-00000.i64le"));
    for (long value : values) {
      assertThat(Integer.toUnsignedLong(narrow.getInt())).isEqualTo(value);
      assertThat(wide.getLong()).isEqualTo(value);
    }
    assertThat(narrow.remaining() + wide.remaining()).isZero();
    assertThat(keys(parquet(side("integers", "parquet")))).hasSize(3000).isEqualTo(values);

    Dataset<Row> rows = parquet(side("queries", "parquet-rows"));
    assertThat(rows.columns()).containsExactly("key", "id", "clicks", "score", "country");
    assertThat(keys(rows)).isEqualTo(Cli.partLines(side("queries", "text")));
  }

  @ParameterizedTest
  @CsvSource({
    "--rows=lots, is not a count",
    "--overlap=10, --overlap must be from 0 to 1",
    "--format=u32le, holds integers",
    "--parts=0, --parts must be from 1",
    "--preset=huge, --preset",
  })
  void refusesAWrongOption(String option, String message) {
    assertThat(Cli.fails(2, "generate", option, "-o", folder.resolve("data"))).contains(message);
    assertThat(folder).isEmptyDirectory();
  }

  private Path side(String keys, String format) {
    Path data = folder.resolve(keys + "-" + format);
    Cli.ok("generate", "--keys", keys, "--format", format, "--sides=1", "--rows=3k", "-o", data);
    return data.resolve("side=a");
  }

  private static ByteBuffer littleEndian(Path file) throws IOException {
    return ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static Dataset<Row> parquet(Path side) {
    return TestSpark.session().read().parquet(side.toString());
  }

  private static List<Object> keys(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(row -> row.get(0)).toList();
  }
}

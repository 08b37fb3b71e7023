package io.overlap.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Small tables for tests. */
public final class Tables {
  private Tables() {}

  public static Dataset<Row> sql(String query) {
    return TestSpark.session().sql(query);
  }

  /** Writes the result of {@code query} as the one Parquet file {@code file}. */
  public static Path parquet(Path file, String query) {
    return write(file, sql(query));
  }

  public static Path write(Path file, Dataset<Row> rows) {
    try {
      Path folder = Files.createTempDirectory("parts").resolve("table");
      rows.coalesce(1).write().parquet(folder.toString());
      Files.createDirectories(file.getParent());
      try (Stream<Path> parts = Files.list(folder)) {
        Files.move(
            parts
                .filter(part -> part.getFileName().toString().startsWith("part-"))
                .findFirst()
                .orElseThrow(),
            file);
      }
      org.apache.commons.io.FileUtils.deleteDirectory(folder.getParent().toFile());
      return file;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Each row as its values' text, joined by commas, with nothing for null. */
  public static List<String> lines(Dataset<Row> rows) {
    return rows.collectAsList().stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(i -> Objects.toString(row.get(i), ""))
                    .collect(Collectors.joining(",")))
        .toList();
  }
}

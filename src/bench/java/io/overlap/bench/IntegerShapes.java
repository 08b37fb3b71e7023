package io.overlap.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.overlap.generator.Counts;
import io.overlap.generator.Keys;
import io.overlap.model.OverlapException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.FileUtils;

/**
 * Times {@code intersect} on each shape of integer keys by the bitmap method and as text, as whole
 * processes. Its arguments are the rows a side (default 20m), then any shapes (default all).
 */
final class IntegerShapes {
  private IntegerShapes() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    long rows = Counts.parse(arguments.length > 0 ? arguments[0] : "20m");
    List<String> chosen = Arrays.stream(arguments).skip(1).toList();
    System.out.println("| Shape | --integers | As text |\n|---|---|---|");
    for (Keys keys : Keys.values()) {
      if (keys.areIntegers() && (chosen.isEmpty() || chosen.contains(keys.toString()))) {
        try (var work = Footprint.watch()) {
          race(keys, rows, work.scratch());
        }
      }
    }
  }

  private static void race(Keys keys, long rows, Path work)
      throws IOException, InterruptedException {
    Path data = work.resolve("data");
    Launcher.run(work, "generate", "--keys", keys, "--rows", rows, "-o", data);
    long count = Datasets.manifest(data).intersect();
    System.out.printf(
        "| %s | %.1f s | %.1f s |%n",
        keys, seconds(work, count, "intersect", "--integers"), seconds(work, count, "intersect"));
  }

  private static double seconds(Path work, long count, String... command)
      throws IOException, InterruptedException {
    Path result = work.resolve("result");
    Datasets.flush(work);
    List<Object> words = new ArrayList<>(List.of(command));
    words.addAll(List.of(work.resolve("data/side=a"), work.resolve("data/side=b"), "-o", result));
    double seconds = Launcher.run(work, words.toArray()).seconds();
    long found =
        new ObjectMapper()
            .readTree(result.resolve("_report.json").toFile())
            .at("/result/count")
            .asLong();
    if (found != count) {
      throw new OverlapException("%s gave %d keys, not %d.".formatted(words, found, count));
    }
    FileUtils.deleteDirectory(result.toFile());
    return seconds;
  }
}

package io.overlap.bench.bloom;

import io.overlap.api.FilterHandle;
import io.overlap.api.Overlap;
import io.overlap.generator.Generator;
import io.overlap.generator.Preset;
import io.overlap.generator.Rows;
import io.overlap.input.records.KeySource;
import io.overlap.model.FilterOptions;
import io.overlap.model.FilterOutput;
import io.overlap.model.Input;
import io.overlap.model.Output;
import io.overlap.model.Report;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Sizes;
import io.overlap.report.Summary;
import io.overlap.spark.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;

/**
 * Saves a filter of generated queries at 1%, then probes it with every member and with 10 million
 * other keys. The one optional argument is the number of members.
 */
public final class BillionKeys {
  private static final long NON_MEMBERS = 10_000_000;
  private static final double MOST_PASSING = 0.011;

  private BillionKeys() {}

  public static void main(String[] arguments) throws IOException {
    var workload = Preset.QUERIES_1B.workload();
    var generator =
        new Generator(
            arguments.length == 0 ? workload : workload.withRows(Long.parseLong(arguments[0])));
    Path folder = Files.createTempDirectory("overlap-filter");
    // The shuffle settings are those of the command line.
    try (SparkSession spark =
        SparkSession.builder()
            .config("spark.shuffle.sort.bypassMergeThreshold", 1)
            .config("spark.shuffle.compress", false)
            .config("spark.shuffle.checksum.enabled", false)
            .config("spark.shuffle.file.buffer", "512k")
            .getOrCreate()) {
      measure(Overlap.on(spark), generator, folder.resolve("filter").toString());
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private static void measure(Overlap overlap, Generator generator, String location) {
    Input members = input(generator.side(0));
    show(overlap.buildFilter(members, FilterOptions.defaults()).saveTo(FilterOutput.to(location)));
    FilterHandle filter = overlap.filter(location);
    Input others = input(generator.absent(NON_MEMBERS));
    long passed = show(filter.possible(others).writeTo(Output.countOnly()));
    long lost = show(filter.absent(members).writeTo(Output.countOnly()));
    System.out.printf(
        Locale.ROOT,
        "In a heap of %s, %,d members were lost and %s of non-members passed.%n",
        Sizes.format(Runtime.getRuntime().maxMemory()),
        lost,
        Printable.percent((double) passed / NON_MEMBERS));
    if (lost > 0 || passed > MOST_PASSING * NON_MEMBERS) {
      throw new AssertionError("The filter broke its promise.");
    }
  }

  private static Input input(Rows rows) {
    return Input.attached(rows.name(), (Function<Run, KeySource>) rows::source);
  }

  private static long show(Report report) {
    Summary.lines(report).forEach(System.out::println);
    System.out.println("Shuffled " + Sizes.format(report.shuffleBytes()) + ".");
    return report.count();
  }
}

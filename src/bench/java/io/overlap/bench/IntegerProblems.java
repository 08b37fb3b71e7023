package io.overlap.bench;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.generator.Counts;
import io.overlap.generator.Generator;
import io.overlap.generator.Preset;
import io.overlap.generator.Rows;
import io.overlap.generator.Workload;
import io.overlap.input.records.KeySource;
import io.overlap.model.Input;
import io.overlap.model.Occurrences;
import io.overlap.model.Output;
import io.overlap.model.OverlapException;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.Run;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * One of the classic problems on billions of 32-bit integers. Its arguments are members, once,
 * intersect, union or subtract, and optionally fewer rows. The answer is saved as a Roaring file,
 * which the RoaringBitmap library then reads, to compare its count and sum of hashes with the
 * truth.
 */
final class IntegerProblems {
  private static final int PROBES = 5;

  private IntegerProblems() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    String problem = arguments.length == 0 ? "" : arguments[0];
    Workload full =
        (problem.equals("members") ? Preset.INTEGERS_4B : Preset.INTEGERS_10B).workload();
    var generator =
        new Generator(arguments.length > 1 ? full.withRows(Counts.parse(arguments[1])) : full);
    Rows truth =
        switch (problem) {
          case "members" -> generator.side(0);
          case "once" -> generator.firstOnce();
          case "intersect" -> generator.intersect();
          case "union" -> generator.union();
          case "subtract" -> generator.subtract();
          default -> throw new UsageException("Name members, once, intersect, union or subtract.");
        };
    try (var work = Footprint.watch()) {
      Path answer = work.scratch().resolve("answer.roaring");
      if (problem.equals("members")) {
        buildAndAsk(generator, work, answer);
      } else {
        solveUnwritten(problem, generator, work, answer);
      }
      check(answer, truth);
    }
  }

  /** Works on real files, through the launcher. The disk figure includes the input. */
  private static void buildAndAsk(Generator generator, Footprint work, Path answer)
      throws IOException, InterruptedException {
    Path folder = work.scratch();
    Path data = folder.resolve("data");
    long rows = generator.manifest().rows();
    Launcher.run(
        folder,
        "generate",
        "--preset",
        Preset.INTEGERS_4B,
        "--rows",
        rows,
        "--format",
        "u32le",
        "-o",
        data);
    Datasets.flush(folder);
    Timed build = Launcher.run(folder, "bitmap", "build", data, "-o", answer);
    print("members", rows, build.seconds(), build.peakResidentBytes(), work);

    List<Object> query = new ArrayList<>(List.of("bitmap", "query", answer));
    List<String> present = new ArrayList<>();
    for (int probe = 0; probe < PROBES; probe++) {
      present.add(generator.side(0).key(rows / PROBES * probe));
      query.addAll(
          List.of("--value", present.get(probe), "--value", generator.absent(PROBES).key(probe)));
    }
    Timed asked = Launcher.run(folder, query.toArray());
    if (!asked.log().lines().toList().equals(present)) {
      throw new OverlapException("The query should give " + present + ", not:\n" + asked.log());
    }
    System.out.printf(
        "query of %d values: %.2f s, %s resident%n",
        2 * PROBES, asked.seconds(), Sizes.format(asked.peakResidentBytes()));
  }

  /** Feeds the rows from the generator, inside this process, whose whole life is timed. */
  private static void solveUnwritten(
      String problem, Generator generator, Footprint work, Path answer) throws IOException {
    Report report;
    try (SparkSession spark = session(work.scratch())) {
      Overlap overlap = Overlap.on(spark);
      Input a = unwritten(generator.side(0));
      Input b = unwritten(generator.side(1));
      SetOperation operation =
          switch (problem) {
            case "once" -> overlap.occurs(Occurrences.ONCE, a);
            case "intersect" -> overlap.intersect(a, b);
            case "union" -> overlap.union(a, b);
            default -> overlap.subtract(a, b);
          };
      report = operation.writeTo(Output.to(answer.toString()));
    }
    long rows = report.inputs().stream().mapToLong(Report.InputFigures::rows).sum();
    double seconds = ManagementFactory.getRuntimeMXBean().getUptime() / 1000.0;
    print(problem, rows, seconds, Footprint.peakResidentBytes(), work);
    System.out.printf("shuffled: %.2f bytes a row%n", (double) report.shuffleBytes() / rows);
  }

  static Input unwritten(Rows rows) {
    return Input.attached(rows.name(), (Function<Run, KeySource>) rows::source);
  }

  /** With the shuffle settings of the command line. */
  static SparkSession session(Path scratch) {
    return SparkSession.builder()
        .config("spark.local.dir", scratch.toString())
        .config("spark.shuffle.sort.bypassMergeThreshold", "1")
        .config("spark.shuffle.compress", "false")
        .config("spark.rdd.compress", "false")
        .config("spark.shuffle.checksum.enabled", "false")
        .config("spark.shuffle.file.buffer", "512k")
        .getOrCreate();
  }

  private static void print(
      String problem, long rows, double seconds, long residentBytes, Footprint work) {
    System.out.printf(
        "%s: %,d rows, %.1f s, %s resident, %.1f GB of disk%n",
        problem, rows, seconds, Sizes.format(residentBytes), work.peakScratchBytes() / 1e9);
  }

  private static void check(Path answer, Rows truth) throws IOException {
    long count = 0;
    long sum = 0;
    try (FileChannel file = FileChannel.open(answer)) {
      var saved =
          new ImmutableRoaringBitmap(file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()));
      int[] values = new int[4096];
      for (BatchIterator batches = saved.getBatchIterator(); batches.hasNext(); ) {
        int size = batches.nextBatch(values);
        count += size;
        for (int i = 0; i < size; i++) {
          sum += hash(Integer.toUnsignedLong(values[i]));
        }
      }
    }
    long trueSum =
        IntStream.range(0, Trial.CORES)
            .parallel()
            .mapToLong(part -> sum(truth.part(part, Trial.CORES)))
            .sum();
    if (count != truth.count() || sum != trueSum) {
      throw new OverlapException(
          "Wrong answer: %d values, of %d true ones.".formatted(count, truth.count()));
    }
    System.out.printf(
        "right: %,d values, in a file of %s%n", count, Sizes.format(Files.size(answer)));
  }

  private static long sum(Rows.Cursor rows) {
    long[] values = new long[4096];
    long sum = 0;
    for (int size = rows.read(values); size > 0; size = rows.read(values)) {
      for (int i = 0; i < size; i++) {
        sum += hash(values[i]);
      }
    }
    return sum;
  }

  private static long hash(long value) {
    long mixed = (value + 1) * 0x9E3779B97F4A7C15L;
    return (mixed ^ mixed >>> 32) * mixed;
  }
}

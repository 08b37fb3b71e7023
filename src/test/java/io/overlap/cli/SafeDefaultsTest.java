package io.overlap.cli;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.api.Overlap;
import io.overlap.model.FilterOptions;
import io.overlap.model.Guards;
import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.model.Output;
import io.overlap.model.PrefilterMode;
import io.overlap.model.Report;
import io.overlap.store.BloomFilter;
import io.overlap.testing.Cli;
import io.overlap.testing.RemoteFiles;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What must hold with no option given: nothing is lost, and exact figures are exact. */
class SafeDefaultsTest {
  private static final AtomicInteger FAILED_ATTEMPTS = new AtomicInteger();

  @TempDir Path folder;

  @AfterEach
  void removeHooks() {
    RemoteFiles.removeHooks();
  }

  @Test
  void aRemovalIsVerifiedUnlessTheUserSaysOtherwise() throws IOException {
    Path filter = countingFilter(numbers(0, 100));
    byte[] before = Files.readAllBytes(filter);
    List<Object> remove = List.of("bloom", "remove", filter, numbers(100, 200), "--in-place");

    assertThat(fails(2, remove)).contains("--verify SOURCE", "--unverified");
    assertThat(fails(2, remove, "--unverified", "--verify", numbers(0, 100))).contains("either");
    assertThat(fails(2, "bloom", "subtract", filter, filter, "-o", folder.resolve("new")))
        .contains("--unverified");
    assertThat(filter).hasBinaryContent(before);
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void aVerifiedRemovalThatIsRunTwiceLosesNoMember() throws IOException {
    Path members = numbers(0, 1000);
    Path filter = countingFilter(members);
    List<Object> remove =
        List.of("bloom", "remove", filter, numbers(500, 1000), "--verify", members, "--in-place");
    ok(remove);

    assertThat(fails(2, remove)).contains("would lose", "members as they are now");
    BloomFilter kept = BloomFilter.load(filter);
    assertThat(IntStream.range(0, 500)).allMatch(key -> kept.mightContain(key.toString()));
  }

  @Test
  void aChangeInPlaceFailsIfAnotherLandsJustBeforeItsSwap() throws IOException {
    Path filter = countingFilter(numbers(0, 10));
    RemoteFiles.beforeRename(
        path -> {
          if (path.getName().equals("staging")) {
            BloomFilter rival = BloomFilter.load(filter);
            rival.add("the rival's key");
            rival.save(filter);
          }
        });

    String remote = "--conf=spark.hadoop.fs.remote.impl=" + RemoteFiles.class.getName();
    assertThat(
            fails(
                1, "bloom", "add", RemoteFiles.name(filter), numbers(10, 20), "--in-place", remote))
        .contains("changed by something else");
    assertThat(BloomFilter.load(filter).mightContain("the rival's key")).isTrue();
  }

  @Test
  void theMarkerIsNotOlderThanAnythingItMarks() throws IOException {
    Path out = folder.resolve("out");
    ok("union", numbers(0, 10), "-o", out);

    var marked = Files.getLastModifiedTime(out.resolve("_SUCCESS"));
    try (Stream<Path> files = Files.list(out)) {
      assertThat(files)
          .hasSizeGreaterThan(2)
          .allSatisfy(
              file -> assertThat(Files.getLastModifiedTime(file)).isLessThanOrEqualTo(marked));
    }
  }

  @Test
  void aStoreThatIsSetUpInTheSessionAndRoundsTimesWorks() {
    var settings = TestSpark.session().conf();
    settings.set("fs.rounding.impl", RoundingFiles.class.getName());
    try {
      Path keys = numbers(0, 10);
      var overlap = Overlap.on(TestSpark.session());
      Output output = Output.to("rounding://" + folder + "/out.txt");
      var skipping = overlap.with(Options.defaults().withSignature("one").withSkipExisting());

      assertThat(skipping.union(Input.of(keys.toString())).writeTo(output).count()).isEqualTo(10);
      assertThat(skipping.union(Input.of(keys.toString())).writeTo(output).status())
          .isEqualTo(Report.Status.SKIPPED);
      assertThat(overlap.union(Input.of("rounding://" + keys)).count()).isEqualTo(10);
    } finally {
      settings.unset("fs.rounding.impl");
    }
  }

  @Test
  void countsStayExactWhenATaskFailsAfterPersistingItsPartition() {
    FilterFunction<Long> failAtEndOfFirstAttempt =
        id -> {
          TaskContext task = TaskContext.get();
          if (id % 50 == 0 && task.attemptNumber() == 0) {
            TaskCompletionListener fail =
                ended -> {
                  throw new IllegalStateException("Failure " + FAILED_ATTEMPTS.incrementAndGet());
                };
            task.addTaskCompletionListener(fail);
          }
          return true;
        };
    var ids = TestSpark.session().range(0, 100, 1, 2).filter(failAtEndOfFirstAttempt);
    var guarded =
        Overlap.on(TestSpark.session())
            .with(
                Options.defaults()
                    .withGuards(Guards.none().withMinInputRows(1))
                    .withPrefilter(PrefilterMode.ON));

    Report report =
        guarded
            .subtract(
                Overlap.input("ids", ids.selectExpr("string(id)")),
                Input.of(numbers(0, 9).toString()))
            .writeTo(Output.countOnly());

    assertThat(FAILED_ATTEMPTS).hasValue(2);
    assertThat(report.inputs().get(0).rows()).isEqualTo(100);
    assertThat(report.count()).isEqualTo(91);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--where=true", "--input1-where=true", "--order-by=length(key)"})
  void aJobWithSqlIsNotSkippedUnderAnotherTimeZone(String sql) {
    List<Object> job =
        List.of(
            "dedupe",
            Cli.file(folder, "a.csv", "key,n\nx,1\n"),
            "--key=key",
            sql,
            "-o",
            folder.resolve("out"),
            "--skip-existing");
    String zone = "--conf=spark.sql.session.timeZone=";
    ok(job, zone + "Asia/Tokyo");

    assertThat(ok(job, zone + "Asia/Tokyo", "--conf=spark.speculation=true").err())
        .contains("Skipped");
    assertThat(fails(2, job, zone + "Europe/Paris")).contains("already exists");
  }

  @Test
  void aBitmapIsExactWhateverTheOptions() {
    var approximate =
        Overlap.on(TestSpark.session())
            .with(Options.defaults().withApproximation(FilterOptions.defaults().withFpp(0.3)));
    Path set = folder.resolve("set.roaring");
    ok("bitmap", "build", numbers(0, 1000), "-o", set);

    Input keys = Input.of(numbers(0, 3000).toString());
    Report absent = approximate.bitmap(set.toString()).absent(keys).writeTo(Output.countOnly());

    assertThat(absent.count()).isEqualTo(2000);
    assertThat(absent.exact()).isTrue();
    assertThat(approximate.bitmap(set.toString()).withOverwrite().build(keys).count())
        .isEqualTo(3000);
  }

  @Test
  void aTrippedGuardOfCompareShowsTheTableOnStderr() {
    List<Object> compare = List.of("compare", numbers(0, 5), numbers(3, 9));
    assertThat(fails(3, compare, "--max-result=0")).contains(ok(compare).out(), "tripped");
  }

  private Path countingFilter(Path members) {
    Path filter = folder.resolve("filter");
    ok(
        "bloom",
        "build",
        members,
        "-o",
        filter,
        "--kind=counting",
        "--expected-keys=1000",
        "--fpp=0.3");
    return filter;
  }

  private Path numbers(int from, int to) {
    String lines = IntStream.range(from, to).mapToObj(number -> number + "\n").collect(joining());
    return file(folder, from + "-" + to + ".txt", lines);
  }

  /** The local disk under another scheme, with times in whole seconds. */
  public static final class RoundingFiles extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("rounding:///");
    }

    @Override
    public FileStatus getFileStatus(org.apache.hadoop.fs.Path path) throws IOException {
      FileStatus local = super.getFileStatus(path);
      long millis = local.getModificationTime() / 1000 * 1000;
      return new FileStatus(local.getLen(), local.isDirectory(), 1, 0, millis, local.getPath());
    }
  }
}

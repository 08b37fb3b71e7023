package io.overlap.job;

import static io.overlap.model.internal.Printable.counted;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.RegionTally;
import io.overlap.kernel.Selection;
import io.overlap.model.CompareOptions;
import io.overlap.model.Comparison;
import io.overlap.model.Output;
import io.overlap.model.Report;
import io.overlap.model.Report.ResultFigures;
import io.overlap.model.UsageException;
import io.overlap.output.Publication;
import io.overlap.output.Result;
import io.overlap.report.ComparisonPage;
import io.overlap.spark.Storage;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.Path;

/** The job of {@code compare}. Its result, for guards, is the keys that some input lacks. */
public final class CompareJob {
  private final Request request;
  private final CompareOptions options;

  public CompareJob(Request request, CompareOptions options) {
    this.request = options.page().map(request::writing).orElse(request);
    this.options = options;
  }

  public Report count() {
    InputNames names = InputNames.forTables(request.inputs(), options.names());
    return Pipeline.run(request, job -> compare(job, names));
  }

  public Report writeRegions(Output output) {
    RegionFolders.checkTakesFolders(output);
    InputNames names = InputNames.forFolders(request.inputs(), options.names());
    return Pipeline.run(
        request.writing(output),
        job -> {
          var folders = new RegionFolders(job, output);
          folders.stage(compare(job, names), names);
        });
  }

  private Result compare(Job job, InputNames names) throws IOException {
    if (options.page().isPresent()) {
      stagePageAtEnd(job, options.page().get());
    }
    Result result = Method.choose(job).answer(job, Selection.regions());
    RegionTally tally =
        job.run().step("Counting regions", () -> result.regions(job.run(), options.samples()));
    if (tally.samplesPerRegion() < options.samples()) {
      job.run()
          .note(
              "There are so many regions that each has at most %s."
                  .formatted(counted(tally.samplesPerRegion(), "sample")));
    }
    Comparison comparison = new Comparer(job, names, tally).comparison();
    job.report().comparison = comparison;
    job.report().result = ResultFigures.ofKeys(comparison.differenceCount());
    SpellingHints.warn(job, other -> tally.countInAllOf(1 | (1 << other)) == 0);
    return result;
  }

  private void stagePageAtEnd(Job job, String location) throws IOException {
    Publication page =
        job.publication(location, Publication.Shape.FILE, Publication.Existing.REPLACE);
    if (!options.pageOverwrites()) {
      checkHoldsNothingElse(job.run().storage(), job.run().storage().resolve(location));
    }
    job.beforePublishing(
        () -> {
          Report report = job.report().build(Report.Status.OK);
          try (OutputStream out = page.fileSystem().create(page.staged(), false)) {
            out.write(ComparisonPage.of(report, report.comparison()).getBytes(UTF_8));
          }
        });
  }

  private static void checkHoldsNothingElse(Storage storage, Path page) throws IOException {
    String start = storage.startOf(page, ComparisonPage.START.length());
    if (!start.isEmpty() && !start.equals(ComparisonPage.START)) {
      throw new UsageException(
          Storage.display(page) + " is not an earlier page. Replace it with --overwrite.");
    }
  }
}

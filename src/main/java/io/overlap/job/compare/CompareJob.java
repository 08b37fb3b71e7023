package io.overlap.job.compare;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.PageDestination;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.lifecycle.Work;
import io.overlap.job.sets.SetPlanner;
import io.overlap.job.sets.SpellingHints;
import io.overlap.kernel.keys.RegionTally;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.CompareOptions;
import io.overlap.model.Comparison;
import io.overlap.model.Output;
import io.overlap.model.Report;
import io.overlap.output.format.PartFiles;
import io.overlap.report.ComparisonPage;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.TreeMerge;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;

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
    return Lifecycle.run(
        request.writing(Output.countOnly()), job -> plan(job, names, Optional.empty()));
  }

  public Report writeRegions(Output output) {
    RegionFolders.checkTakesFolders(output);
    InputNames names = InputNames.forFolders(request.inputs(), options.names());
    return Lifecycle.run(
        request.writing(output),
        job -> plan(job, names, Optional.of(new RegionFolders(job, output))));
  }

  private Work plan(Job job, InputNames names, Optional<RegionFolders> folders) throws IOException {
    if (options.page().isPresent()) {
      PageDestination.claim(
          job, options.page().get(), options.pageOverwrites(), false, ComparisonPage::of);
    }
    ExecutionPlan<Result> plan = new SetPlanner(job, Selection.regions()).planKeys(false);
    return Work.of(
        plan,
        () -> {
          Outcome<Result> outcome = plan.execute();
          RegionTally tally = countRegions(job.run(), outcome.result());
          Comparison comparison = new Comparer(job, names, tally).comparison();
          SpellingHints.warn(job, other -> tally.countInAllOf(1 | (1 << other)) == 0);
          folders.ifPresent(regions -> regions.stage(outcome.result(), names));
          return new Findings(
              Findings.keys(comparison.differenceCount()),
              outcome.figures().get(),
              comparison,
              null);
        });
  }

  private RegionTally countRegions(Run run, Result result) {
    int samples = options.samples();
    var tally = new RegionTally(samples);
    run.step(
        "Counting regions",
        () ->
            result.stageEach(
                part -> {
                  JavaRDD<RegionTally> tallies =
                      PartFiles.asParts(run, part.keys())
                          .mapPartitions(
                              batches ->
                                  List.of(new RegionTally(samples).addAll(() -> batches))
                                      .iterator());
                  tally.mergeInPlace(
                      TreeMerge.of(
                          run, tallies, new RegionTally(samples), RegionTally::mergeInPlace));
                  return 0;
                }));

    if (tally.samplesPerRegion() < samples) {
      run.note(
          "There are so many regions that each has at most %s."
              .formatted(counted(tally.samplesPerRegion(), "sample")));
    }
    return tally;
  }
}

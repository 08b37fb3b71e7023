package io.overlap.job;

import io.overlap.buckets.BucketPlan;
import io.overlap.input.Listing;
import io.overlap.input.ReadSettings;
import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.input.Sources;
import io.overlap.model.Options;
import io.overlap.model.Report.Status;
import io.overlap.model.internal.KeySchema;
import io.overlap.output.Publication;
import io.overlap.spark.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.apache.hadoop.fs.Path;

/**
 * A job in progress: its opened inputs, and all that it stages. Nothing staged is published or
 * printed until the whole result is known and the guards have passed.
 */
public final class Job implements AutoCloseable {
  private final Request request;
  private final Run run;
  private final ReportDraft report;
  private final List<Publication> publications = new ArrayList<>();
  private final List<IORunnable> whenComputed = new ArrayList<>();
  private final List<IORunnable> beforePublishing = new ArrayList<>();
  private final List<IORunnable> afterPublishing = new ArrayList<>();
  private List<Scan> scans = List.of();
  private boolean runIsHandedOver;

  Job(Request request, ReportDraft report) {
    this.request = request;
    this.report = report;
    run = new Run(request.engine().session());
  }

  public Run run() {
    return run;
  }

  Options options() {
    return request.options();
  }

  /** One for each input, in order. Each must have been read to its end when the job finishes. */
  public List<Scan> scans() {
    return scans;
  }

  List<Source> sources() {
    return scans.stream().map(Scan::source).toList();
  }

  /** The columns of the result's keys. */
  KeySchema key() {
    return KeySchema.common(sources().stream().map(Source::key).toList());
  }

  /** The plan for shuffling about {@code bytes} of keys. */
  BucketPlan plan(long bytes) {
    return BucketPlan.of(bytes, run.capacity(), options());
  }

  /**
   * Readies one of the request's written paths, or refuses it; call this before the heavy work. The
   * job publishes what is staged there, and adds {@code _report.json} to a folder.
   */
  Publication publication(String location, Publication.Shape shape, Publication.Existing existing)
      throws IOException {
    var publication =
        new Publication(run.storage(), run.storage().resolve(location), shape, existing);
    publications.add(publication);
    return publication;
  }

  /** Adds a step for when the result has been computed, such as taking figures for the report. */
  void whenComputed(IORunnable action) {
    whenComputed.add(action);
  }

  /** Adds a step for when the guards have passed and the report is complete. */
  void beforePublishing(IORunnable action) {
    beforePublishing.add(action);
  }

  /** Adds a step for when every path has been published, such as printing. */
  void afterPublishing(IORunnable action) {
    afterPublishing.add(action);
  }

  /** Leaves what Spark holds for this job, if it succeeds, to the caller to close. */
  Run handOverRun() {
    afterPublishing(() -> runIsHandedOver = true);
    return run;
  }

  /** Reads the first input from {@code copy} from now on. */
  void replaceFirstSource(Source copy) {
    var first = new Scan(run, copy, scans.get(0).splitBytes());
    scans = Stream.concat(Stream.of(first), scans.stream().skip(1)).toList();
  }

  Request request() {
    return request;
  }

  ReportDraft report() {
    return report;
  }

  /** Opens the inputs, without reading their keys. */
  void open(Listing listing) {
    Options options = options();
    var settings =
        new ReadSettings(options.maxKeyBytes(), options.maxRecordBytes(), options.integers());
    List<Source> sources = Sources.open(run, listing, request.inputs(), settings);
    long splitBytes = plan(sources.stream().mapToLong(Source::estimatedBytes).sum()).splitBytes();
    scans = sources.stream().map(source -> new Scan(run, source, splitBytes)).toList();
    sources.forEach(source -> source.notes().forEach(run::note));
  }

  /** Throws if another run has stopped this one, which then explains any other failure. */
  void checkNotOvertaken() {
    publications.forEach(Publication::checkNotOvertaken);
  }

  /** Checks the computed result, and publishes it. */
  void finish() throws IOException {
    scans.forEach(Scan::checkUnchanged);
    sources().forEach(Source::checkFilesUnchanged);
    scans.forEach(scan -> InputFindings.warn(run, scan));
    report.inputs = scans.stream().map(InputFindings::figures).toList();
    runAll(whenComputed);
    takeFigures();
    GuardChecks.onInputs(options().guards(), report.inputs);
    if (report.result != null && !report.inputs.isEmpty()) {
      GuardChecks.onResult(options().guards(), report.result, report.inputs.get(0).rows());
    }
    runAll(beforePublishing);
    for (Publication publication : publications) {
      if (publication.fileSystem().getFileStatus(publication.staged()).isDirectory()) {
        Path file = new Path(publication.staged(), ReportFile.NAME_IN_FOLDER);
        ReportFile.write(publication.fileSystem(), file, report.build(Status.OK));
      }
      publication.checkReplaceable();
    }
    for (Publication publication : publications) {
      publication.publish();
    }
    runAll(afterPublishing);
  }

  @Override
  public void close() {
    takeFigures();
    try {
      publications.forEach(Publication::close);
    } finally {
      if (!runIsHandedOver) {
        run.close();
      }
    }
  }

  private void takeFigures() {
    report.shuffleBytes = run.shuffleBytes();
    report.warnings = run.warnings();
    report.notes = run.notes();
  }

  private static void runAll(List<IORunnable> actions) throws IOException {
    for (IORunnable action : actions) {
      action.run();
    }
  }
}

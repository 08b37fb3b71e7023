package io.overlap.job.lifecycle;

import io.overlap.input.Scan;
import io.overlap.input.files.Listing;
import io.overlap.input.files.Splits;
import io.overlap.model.GuardException;
import io.overlap.model.Guards;
import io.overlap.model.OverlapException;
import io.overlap.model.Report;
import io.overlap.model.Report.Status;
import io.overlap.model.internal.Printable;
import io.overlap.output.publish.Publication;
import io.overlap.spark.Failures;
import io.overlap.spark.storage.Storage;
import io.overlap.spark.task.Readings;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.FSError;
import org.apache.spark.SparkException;
import org.jspecify.annotations.Nullable;

/**
 * The course of every job: check its paths, open its inputs, plan, compute, guard, publish, report.
 */
public final class Lifecycle {
  private final Request request;
  private final ReportDraft report;
  private @Nullable ReportFile reportFile;
  private int attempt = 1;
  private boolean guessesCuts = true;

  /** The part that differs by operation. It claims the job's destinations and plans the work. */
  @FunctionalInterface
  public interface Operation {
    Work plan(Job job) throws IOException;

    /** The request with all that must be read from storage before its inputs are opened. */
    default Request complete(Request request) throws IOException {
      return request;
    }

    /** The folder of the history that the job changes, if it changes one. */
    default Optional<String> history() {
      return Optional.empty();
    }
  }

  private Lifecycle(Request request) {
    this.request = request;
    report = new ReportDraft(request.operation());
  }

  /** Runs a job to its end. Whatever goes wrong comes out as an {@link OverlapException}. */
  public static Report run(Request request, Operation operation) {
    var lifecycle = new Lifecycle(request);
    try {
      return lifecycle.complete(operation);
    } catch (Exception | OutOfMemoryError | LinkageError | FSError failure) {
      throw lifecycle.fail(failure);
    }
  }

  private Report complete(Operation operation) throws IOException {
    var listing = new Listing(request.engine().driverStorage());
    checkPaths(listing);
    Receipts receipts = request.options().skipsExisting() ? new Receipts(request) : null;
    Optional<Report> earlier = receipts == null ? Optional.empty() : receipts.find(listing);
    if (earlier.isPresent()) {
      report.adopt(earlier.get());
      return record(Status.SKIPPED);
    }
    while (!isPublishedBy(operation, listing)) {
      report.findings = null;
    }
    if (receipts != null) {
      receipts.write(report.build(Status.OK));
    }
    Stream.concat(request.written().stream(), operation.history().stream())
        .forEach(request.engine()::refresh);
    return record(Status.OK);
  }

  /**
   * False if the job must start over, because an input that is not files gave other rows to a task
   * that was run again. Spark rolls back such stages within one of its jobs, and this spans
   * several. It also starts over, once, if the start of a split of CSV was guessed wrongly.
   */
  private boolean isPublishedBy(Operation operation, Listing listing) throws IOException {
    try (Job job = Job.open(operation.complete(request), listing)) {
      if (attempt > 1) {
        job.run()
            .note(
                "The job started over, as an input gave other rows when a lost part of it was read again.");
      }
      if (guessesCuts) {
        job.scans().forEach(Scan::guessCuts);
      } else {
        job.run()
            .note("The job started over, as a split of CSV began inside a cell with line breaks.");
      }
      boolean isComputed = false;
      try {
        checkInputs(job, listing.through(job.run().storage()));
        compute(job, operation.plan(job));
        isComputed = true;
        checkGuards(job);
        job.publish(report.build(Status.OK));
        report.takeFiguresOf(job.run());
        return true;
      } catch (Exception failure) {
        report.takeFiguresOf(job.run());
        job.checkNotAborted();
        if (!isComputed && guessesCuts && isMiscut(job, failure)) {
          guessesCuts = false;
          return false;
        }
        if (isComputed
            || attempt++ >= job.run().maxAttempts()
            || ExceptionUtils.indexOfType(failure, Readings.Differ.class) < 0) {
          throw failure;
        }
        return false;
      }
    }
  }

  /**
   * Whether the job failed after a split was cut inside a record. That split's task can fail in any
   * way before the previous split's task finds the wrong cut, so the cuts are checked here.
   */
  private static boolean isMiscut(Job job, Exception failure) {
    // Spark gives no cause for a job that was cancelled, and no further job should follow that.
    boolean isStopped =
        failure instanceof InterruptedException
            || (failure instanceof SparkException && failure.getCause() == null);
    boolean isKnown = ExceptionUtils.indexOfType(failure, Splits.Miscut.class) >= 0;
    try {
      if (!isKnown && !isStopped) {
        job.scans().forEach(Scan::checkCuts);
      }
      return isKnown;
    } catch (Exception checked) {
      // A file that cannot be checked is reported by the next attempt, which does not guess.
      return ExceptionUtils.indexOfType(checked, OverlapException.class) >= 0;
    }
  }

  // The report is replaced before Spark starts, so a job that is killed then leaves no old one.
  private void checkPaths(Listing listing) throws IOException {
    Optional<String> reportLocation = request.options().reportFile();
    if (request.written().isEmpty() && reportLocation.isEmpty()) {
      return;
    }
    Storage storage = listing.storage();
    if (reportLocation.isPresent()) {
      Clashes.checkReport(request, listing, reportLocation.get());
      var file = new ReportFile(storage, reportLocation.get());
      file.write(report.build(Status.RUNNING));
      reportFile = file;
    }
    Clashes.checkOutputs(request, listing);
    for (String location : request.written()) {
      Publication.recover(storage, storage.resolve(location));
    }
  }

  private void checkInputs(Job job, Listing listing) throws IOException {
    Clashes.checkOpened(request, listing.storage(), job.sources());
    GuardChecks.beforeReading(request.options().guards(), listing, job.sources());
    report.fingerprint = JobDigest.ofOpened(request, listing, job.sources()).orElse(null);
    if (report.fingerprint == null && request.options().skipsExisting()) {
      job.run()
          .warn(
              "--skip-existing will never skip this job: an input is not files, or its SQL"
                  + " depends on the time or on chance.");
    }
  }

  private void compute(Job job, Work work) throws IOException {
    report.method = work.method();
    report.exact = work.isExact();
    Findings findings = work.computation().run();
    job.scans().forEach(Scan::checkCuts);
    Scan.checkUnchanged(job.scans());
    job.scans().forEach(scan -> InputFindings.warn(job.run(), scan));
    report.inputs = job.scans().stream().map(InputFindings::figures).toList();
    report.findings = findings;
    report.takeFiguresOf(job.run());
  }

  private void checkGuards(Job job) throws IOException {
    Guards guards = request.options().guards();
    try {
      GuardChecks.onInputs(guards, report.inputs);
      if (report.findings != null && !report.inputs.isEmpty()) {
        GuardChecks.onResult(guards, report.findings.result(), report.inputs.get(0).rows());
      }
    } catch (GuardException tripped) {
      report.error = Printable.withoutQuotations(String.valueOf(tripped.getMessage()));
      job.publish(report.build(Status.GUARD));
      throw tripped;
    }
  }

  private OverlapException fail(Throwable cause) {
    OverlapException failure = Failures.explain(cause, request.inputs(), request.written());
    report.error = Printable.withoutQuotations(String.valueOf(failure.getMessage()));
    if (failure instanceof GuardException) {
      failure =
          new GuardException(String.valueOf(failure.getMessage()), report.build(Status.GUARD));
    }
    try {
      record(failure instanceof GuardException ? Status.GUARD : Status.FAILED);
    } catch (OverlapException | IllegalStateException unwritable) {
      // Nothing can be written once the process is ending, as after Ctrl-C.
      failure.addSuppressed(unwritable);
    }
    return failure;
  }

  private Report record(Status status) {
    Report built = report.build(status);
    if (reportFile != null) {
      reportFile.write(built);
    }
    return built;
  }
}

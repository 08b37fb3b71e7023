package io.overlap.job;

import io.overlap.input.Listing;
import io.overlap.model.GuardException;
import io.overlap.model.OverlapException;
import io.overlap.model.Report;
import io.overlap.model.Report.Status;
import io.overlap.model.internal.Printable;
import io.overlap.output.Publication;
import io.overlap.spark.Failures;
import io.overlap.spark.Storage;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The course of every job: check its paths, open its inputs, compute, guard, publish, report. */
public final class Pipeline {
  private final Request request;
  private final ReportDraft report;
  private @Nullable ReportFile reportFile;

  /** The part of a job that differs by operation: it computes the result and stages it. */
  @FunctionalInterface
  public interface Body {
    void compute(Job job) throws IOException;
  }

  private Pipeline(Request request) {
    this.request = request;
    report = new ReportDraft(request.operation());
  }

  /** Runs a job to its end. Whatever goes wrong comes out as an {@link OverlapException}. */
  public static Report run(Request request, Body body) {
    var pipeline = new Pipeline(request);
    try {
      return pipeline.complete(body);
    } catch (Exception | OutOfMemoryError | LinkageError failure) {
      throw pipeline.fail(failure);
    }
  }

  private Report complete(Body body) throws IOException {
    var listing = new Listing(request.engine().driverStorage());
    begin(listing);
    if (!request.options().skipsExisting()) {
      compute(body, listing);
      return record(Status.OK);
    }
    var receipts = new Receipts(request);
    Optional<Report> earlier = receipts.find(listing);
    if (earlier.isPresent()) {
      report.adopt(earlier.get());
      return record(Status.SKIPPED);
    }
    compute(body, listing);
    receipts.write(report.build(Status.OK));
    return record(Status.OK);
  }

  private void compute(Body body, Listing listing) throws IOException {
    try (var job = new Job(KeyInheritance.applyTo(request), report)) {
      job.open(listing);
      Storage storage = job.run().storage();
      Clashes.checkOpened(request, storage, job.sources());
      GuardChecks.beforeReading(job.options().guards(), listing, job.sources());
      report.fingerprint = Fingerprint.ofOpened(request, listing, job.sources()).orElse(null);
      if (report.fingerprint == null && job.options().skipsExisting()) {
        job.run()
            .warn(
                "--skip-existing will never skip this job: an input is not files, or its SQL"
                    + " depends on the time or on chance.");
      }
      try {
        body.compute(job);
        job.finish();
      } catch (Exception failure) {
        job.checkNotOvertaken();
        throw failure;
      }
    }
  }

  // The report is replaced before Spark starts, which takes long enough to be killed in.
  private void begin(Listing listing) throws IOException {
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

  private OverlapException fail(Throwable cause) {
    OverlapException failure = Failures.explain(cause, request.inputs());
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

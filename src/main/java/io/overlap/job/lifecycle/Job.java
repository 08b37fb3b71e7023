package io.overlap.job.lifecycle;

import io.overlap.engine.Layout;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.Tuning;
import io.overlap.engine.plan.Planner;
import io.overlap.engine.sort.KeySort;
import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.input.Sources;
import io.overlap.input.files.Listing;
import io.overlap.input.records.ReadSettings;
import io.overlap.kernel.keys.KeyOrder;
import io.overlap.model.KeyForm;
import io.overlap.model.Options;
import io.overlap.model.Report;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A job in progress: its opened inputs, and the destinations where it stages its result. */
public final class Job implements AutoCloseable {
  private final Request request;
  private final Planner planner;
  private final List<Scan> scans;
  private final List<Destination> destinations = new ArrayList<>();

  private Job(Request request, Planner planner, List<Scan> scans) {
    this.request = request;
    this.planner = planner;
    this.scans = scans;
  }

  /** Opens the inputs, reading no more of them than their columns need. */
  public static Job open(Request given, Listing listing) {
    Request request = KeyInheritance.applyTo(given);
    Options options = request.options();
    var run = new Run(request.engine().session());
    try {
      run.scratch().limitTo(options.maxScratchBytes(), options.buckets(), request.resultNeeds());
      var planner = new Planner(run, tuningOf(options));
      var settings =
          new ReadSettings(
              options.maxKeyBytes(),
              options.maxRecordBytes(),
              options.integers(),
              request.comparesRows());
      List<Source> sources =
          Sources.open(run, listing.through(run.storage()), request.inputs(), settings);
      sources.forEach(source -> source.notes().forEach(run::note));
      long bytes = sources.stream().mapToLong(Source::estimatedBytes).sum();
      run.expectInput(bytes);
      long splitBytes = Layout.splitBytes(bytes, run.capacity(), planner.tuning());
      return new Job(request, planner, Scan.of(run, sources, splitBytes));
    } catch (RuntimeException | Error failure) {
      run.close();
      throw failure;
    }
  }

  public static Tuning tuningOf(Options options) {
    return new Tuning(
        options.prefilter(), options.buckets(), options.bucketMemoryBytes(), options.splitBytes());
  }

  public Request request() {
    return request;
  }

  public Run run() {
    return planner.run();
  }

  public Planner planner() {
    return planner;
  }

  /** One for each input, in order. Each must have been read to its end when the job finishes. */
  public List<Scan> scans() {
    return scans;
  }

  public List<Source> sources() {
    return scans.stream().map(Scan::source).toList();
  }

  /** The inputs as the engine takes them. */
  public List<Side> sides() {
    return scans.stream().map(this::sideOf).toList();
  }

  /** The columns of the result's keys. */
  public KeySchema key() {
    return KeySchema.common(sources().stream().map(Source::key).toList());
  }

  /** The form in which the keys of the first input are read. */
  public KeyForm keyForm() {
    return new KeyForm(
        key().size(), sources().get(0).key().isInteger(), request.inputs().get(0).normalization());
  }

  public KeySort sortBy(KeySchema key) {
    return new KeySort(run(), planner.tuning(), new KeyOrder(key));
  }

  /** Makes {@code destination} the job's, to publish or else discard. */
  public <D extends Destination> D add(D destination) {
    destinations.add(destination);
    return destination;
  }

  /** Throws if another run has stopped this one, which then explains any other failure. */
  void checkNotAborted() {
    destinations.forEach(Destination::checkNotAborted);
  }

  /**
   * No destination is published before all are complete. They then go in the order of their claims,
   * so a result that cannot be printed leaves no {@code --rest}. If a guard has tripped, only those
   * that explain it are published.
   */
  void publish(Report report) throws IOException {
    List<Destination> published =
        destinations.stream()
            .filter(one -> report.status() != Report.Status.GUARD || one.explainsGuards())
            .toList();
    for (Destination destination : published) {
      destination.complete(report);
    }
    for (Destination destination : published) {
      destination.publish();
      destination.deliver();
    }
  }

  @Override
  public void close() {
    try {
      destinations.forEach(Destination::close);
    } finally {
      if (destinations.stream().noneMatch(Destination::holdsRun)) {
        run().close();
      }
    }
  }

  /** A scan of a source that the job reads beside its inputs. */
  public Scan scanBeside(Source source) {
    long bytes = source.estimatedBytes();
    run().expectInput(bytes + sources().stream().mapToLong(Source::estimatedBytes).sum());
    return Scan.of(
            run(), List.of(source), Layout.splitBytes(bytes, run().capacity(), planner.tuning()))
        .get(0);
  }

  /** What {@code scan} reads, as the engine takes it. It need not be one of the job's inputs. */
  public Side sideOf(Scan scan) {
    int input = scans.indexOf(scan);
    List<Integer> inputs = input < 0 ? List.of() : List.of(input);
    Side side = keysOf(scan);
    // Asking for the partitions of a query may run its shuffles.
    if (!side.isRepeatable()) {
      int guess = side.read().mostTasks();
      return side.withRead(() -> new Stage.Read(inputs, side.estimatedBytes(), guess, guess));
    }
    boolean keepsSplits = planner.tuning().splitBytes().isPresent();
    return side.withRead(
        () ->
            new Stage.Read(
                inputs, side.estimatedBytes(), keepsSplits ? scan.splits() : 1, scan.splits()));
  }

  /** The keys that {@code scan} reads, which stay in its partitions. */
  public static Side keysOf(Scan scan) {
    Source source = scan.source();
    Side.Rereading cost =
        source.isCheapToRead()
            ? Side.Rereading.CHEAP
            : source.isQuickToDecode() ? Side.Rereading.MODERATE : Side.Rereading.COSTLY;
    Side side =
        source.isRepeatable()
            ? new Side(source.estimatedBytes(), cost, scan::keys).withSample(scan::keysToSample)
            : new Side(source.estimatedBytes(), Side.Rereading.UNSAFE, scan::keys);
    return source.key().isInteger() ? side.withValues(scan::values) : side;
  }
}

package io.overlap.job.lifecycle;

import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.model.Output;
import io.overlap.model.UsageException;
import io.overlap.spark.LazySession;
import io.overlap.spark.ResultNeeds;
import io.overlap.store.files.Owner;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a job reads and writes. All its paths are known before it starts, so that a clash between
 * two of them is refused before any is touched.
 *
 * @param engine the Spark to run on
 * @param operation the command's name, for the report
 * @param inputs the inputs whose keys are read
 * @param options how to run
 * @param alsoRead further paths that are read, such as a saved filter's
 * @param written the paths that are written, other than the report's
 * @param owners for those of them that the owner of a table or a history writes, that owner
 * @param results what each place that the result goes to takes of scratch disk
 * @param filter the saved Bloom filter that the job works on, whose form of key the inputs take
 */
public record Request(
    LazySession engine,
    String operation,
    List<Input> inputs,
    Options options,
    List<String> alsoRead,
    List<String> written,
    Map<String, Owner> owners,
    List<ResultNeeds> results,
    @Nullable String filter) {

  public Request(LazySession engine, String operation, List<Input> inputs, Options options) {
    this(
        engine,
        operation,
        List.copyOf(inputs),
        options,
        List.of(),
        List.of(),
        Map.of(),
        List.of(),
        null);
  }

  /** Whether it builds or queries a saved bitmap, which is exact under any options. */
  public boolean isOnBitmap() {
    return operation.startsWith("bitmap ");
  }

  /** Whether its key, if none is named, only tells whole rows apart and is in no result. */
  boolean comparesRows() {
    return operation.equals("dedupe");
  }

  /** Refuses options that ask for an approximate answer. */
  public void checkIsExact() {
    if (options.approximation().isPresent()) {
      throw new UsageException("Only intersect and subtract can answer from Bloom filters.");
    }
  }

  public Request reading(String location) {
    return new Request(
        engine,
        operation,
        inputs,
        options,
        plus(alsoRead, location),
        written,
        owners,
        results,
        filter);
  }

  public Request writing(String location) {
    return withWrites(plus(written, location), owners, results);
  }

  public Request writing(Output output) {
    Optional<Owner> owner = output.dataSource().flatMap(Owner::ofSource);
    return output
        .location()
        .map(location -> owner.isPresent() ? writing(location, owner.get()) : writing(location))
        .orElse(this)
        .needing(ResultNeeds.of(output));
  }

  /**
   * This request with one more written path, which {@code owner} writes: a table's folder, or a
   * batch of a history.
   */
  public Request writing(String location, Owner owner) {
    Map<String, Owner> more = new HashMap<>(owners);
    more.put(location, owner);
    return withWrites(plus(written, location), more, plus(results, ResultNeeds.FOLDER));
  }

  public Request withFilter(String location) {
    return new Request(
        engine, operation, inputs, options, alsoRead, written, owners, results, location);
  }

  public Request with(List<Input> newInputs, Options newOptions) {
    return new Request(
        engine, operation, newInputs, newOptions, alsoRead, written, owners, results, filter);
  }

  ResultNeeds resultNeeds() {
    return results.stream().reduce(ResultNeeds::and).orElse(ResultNeeds.FOLDER);
  }

  private Request needing(ResultNeeds needs) {
    return withWrites(written, owners, plus(results, needs));
  }

  private Request withWrites(
      List<String> paths, Map<String, Owner> byPath, List<ResultNeeds> needs) {
    return new Request(engine, operation, inputs, options, alsoRead, paths, byPath, needs, filter);
  }

  private static <T> List<T> plus(List<T> some, T another) {
    return Stream.concat(some.stream(), Stream.of(another)).toList();
  }
}

package io.overlap.job;

import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.model.Output;
import io.overlap.spark.Engine;
import java.util.List;
import java.util.stream.Stream;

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
 */
public record Request(
    Engine engine,
    String operation,
    List<Input> inputs,
    Options options,
    List<String> alsoRead,
    List<String> written) {

  public Request(Engine engine, String operation, List<Input> inputs, Options options) {
    this(engine, operation, List.copyOf(inputs), options, List.of(), List.of());
  }

  public Request reading(String location) {
    return new Request(engine, operation, inputs, options, plus(alsoRead, location), written);
  }

  public Request writing(String location) {
    return new Request(engine, operation, inputs, options, alsoRead, plus(written, location));
  }

  public Request writing(Output output) {
    return output.location().map(this::writing).orElse(this);
  }

  private static List<String> plus(List<String> locations, String another) {
    return Stream.concat(locations.stream(), Stream.of(another)).toList();
  }
}

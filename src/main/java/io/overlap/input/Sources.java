package io.overlap.input;

import io.overlap.model.Input;
import io.overlap.spark.Run;
import java.util.List;

/** Opens the inputs of a run, each by its format. */
public final class Sources {
  private Sources() {}

  /** A source for each input, in their order. */
  public static List<Source> open(Run run, List<Input> inputs, ReadSettings settings) {
    return inputs.stream().map(input -> open(run, input, settings)).toList();
  }

  private static Source open(Run run, Input input, ReadSettings settings) {
    InputFiles files = InputFiles.list(run.storage(), input.location());
    return new TextSource(run, input, files, settings.maxKeyBytes());
  }
}

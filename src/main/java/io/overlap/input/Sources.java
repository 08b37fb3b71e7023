package io.overlap.input;

import io.overlap.model.Formats;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.spark.Run;
import java.util.List;
import java.util.function.Function;

/** Opens the inputs of a run, each by its format. */
public final class Sources {
  private Sources() {}

  /**
   * A source for each input, in their order. An input's attachment is a {@code Dataset} or a {@code
   * Function<Run, Source>}.
   */
  public static List<Source> open(Run run, List<Input> inputs, ReadSettings settings) {
    return inputs.stream().map(input -> open(run, input, settings)).toList();
  }

  @SuppressWarnings("unchecked")
  private static Source open(Run run, Input input, ReadSettings settings) {
    if (input.attachment().orElse(null) instanceof Function<?, ?> opener) {
      return ((Function<Run, Source>) opener).apply(run);
    }
    InputFiles files = InputFiles.list(run.storage(), input.location());
    String format =
        input
            .format()
            .or(
                () ->
                    files.files().stream()
                        .findFirst()
                        .flatMap(file -> Formats.ofFile(file.getPath().getName())))
            .orElse(Formats.TEXT);
    return KeyFiles.open(run, input, format, files, settings)
        .orElseThrow(() -> new UsageException("Cannot read the format " + format + "."));
  }
}

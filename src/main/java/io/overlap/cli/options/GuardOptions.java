package io.overlap.cli.options;

import io.overlap.model.Bound;
import io.overlap.model.Guards;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** The flags that say what must hold for a result to be published. */
public final class GuardOptions {
  @Option(
      names = "--min-result",
      paramLabel = "N|P%",
      converter = BoundConverter.class,
      description = "Exit 3 on a smaller result: a count, or a share of the first input's rows.")
  @Nullable Bound minResult;

  @Option(
      names = "--max-result",
      paramLabel = "N|P%",
      converter = BoundConverter.class,
      description = "Exit 3 on a larger result.")
  @Nullable Bound maxResult;

  @Option(
      names = "--min-input-rows",
      paramLabel = "N",
      converter = CountConverter.class,
      description = "Exit 3 if any input has fewer rows with a key.")
  long minInputRows;

  @Option(names = "--require-success", description = "Exit 3 if an input folder has no _SUCCESS.")
  boolean requireSuccess;

  public Guards guards() {
    Guards guards = Guards.none().withMinInputRows(minInputRows);
    guards = minResult == null ? guards : guards.withMinResult(minResult);
    guards = maxResult == null ? guards : guards.withMaxResult(maxResult);
    return requireSuccess ? guards.withSuccessRequired() : guards;
  }

  static final class BoundConverter implements ITypeConverter<Bound> {
    @Override
    public Bound convert(String text) {
      return Bound.parse(text);
    }
  }
}

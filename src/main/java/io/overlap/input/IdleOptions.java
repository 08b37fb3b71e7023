package io.overlap.input;

import io.overlap.input.records.Origin;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Finds options that would do nothing. One given for all inputs may pass over those whose format
 * has no use for it, but if no input uses it, the user expects another format.
 */
final class IdleOptions {
  private IdleOptions() {}

  static void check(List<Origin> origins) {
    for (Origin origin : origins) {
      Input input = origin.input();
      if (input.delimiter().isPresent()
          && isIdle(origin, origins, Input::delimiter, Origin::isCsv)) {
        throw onlyForCsv("--delimiter", origin);
      }
      if (input.skipLines() > 0 && isIdle(origin, origins, Input::skipLines, Origin::isCsv)) {
        throw onlyForCsv("--skip-lines", origin);
      }
      for (String name : input.options().keySet()) {
        checkSourceOption(name, origin, origins);
      }
      if (!List.of("key").containsAll(input.key())
          && !origin.dataFiles().isEmpty()
          && isIdle(origin, origins, Input::key, IdleOptions::hasColumns)) {
        origin
            .run()
            .warn(
                "--key does nothing for %s, which is read as %s. If it has columns, add --format."
                    .formatted(input.location(), origin.format()));
      }
    }
  }

  private static void checkSourceOption(String name, Origin origin, List<Origin> origins) {
    boolean isForCsv =
        name.equalsIgnoreCase(Formats.QUOTE_OPTION) || name.equalsIgnoreCase(Formats.ESCAPE_OPTION);
    if (isIdle(
        origin,
        origins,
        input -> Optional.ofNullable(input.options().get(name)),
        other -> other.isReadBySpark() || (isForCsv && other.isCsv()))) {
      throw new UsageException(
          ("--option %s is for Spark's data sources, and none reads %s. For CSV and text there are"
                  + " --delimiter, --no-header, --skip-lines and --encoding.")
              .formatted(Printable.excerpt(name), origin.input().location()));
    }
  }

  private static boolean isIdle(
      Origin origin, List<Origin> origins, Function<Input, ?> value, Predicate<Origin> usesIt) {
    return origins.stream()
        .filter(usesIt)
        .noneMatch(other -> value.apply(other.input()).equals(value.apply(origin.input())));
  }

  private static boolean hasColumns(Origin origin) {
    return origin.isCsv() || origin.isReadBySpark() || origin.format().equals(Formats.JSONL);
  }

  private static UsageException onlyForCsv(String option, Origin origin) {
    return new UsageException(
        "%s is for CSV and TSV, but %s is read as %s. Leave it out, or add --format csv."
            .formatted(option, origin.input().location(), origin.format()));
  }
}

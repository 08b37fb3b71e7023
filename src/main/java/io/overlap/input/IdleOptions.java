package io.overlap.input;

import io.overlap.input.records.Origin;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds options that would do nothing. One given for all inputs may pass over those whose format
 * has no use for it, but if no input uses it, the user expects another format.
 */
final class IdleOptions {
  private IdleOptions() {}

  static void check(List<Origin> origins) {
    Predicate<Origin> hasIdleDelimiter = idle(origins, Input::delimiter, Origin::isCsv);
    Predicate<Origin> hasIdleSkip = idle(origins, Input::skipLines, Origin::isCsv);
    Predicate<Origin> hasIdleNull = idle(origins, Input::nullText, Origin::isCsv);
    Predicate<Origin> hasIdleKey = idle(origins, Input::key, IdleOptions::hasColumns);
    Map<String, Predicate<Origin>> hasIdleOption = new HashMap<>();
    for (Origin origin : origins) {
      Input input = origin.input();
      if (input.delimiter().isPresent() && hasIdleDelimiter.test(origin)) {
        throw onlyForCsv("--delimiter", origin);
      }
      if (input.nullText().isPresent() && hasIdleNull.test(origin)) {
        throw onlyForCsv("--null", origin);
      }
      if (input.skipLines() > 0 && hasIdleSkip.test(origin)) {
        throw onlyForCsv("--skip-lines", origin);
      }
      for (String name : input.options().keySet()) {
        if (hasIdleOption.computeIfAbsent(name, unseen -> idleOption(origins, name)).test(origin)) {
          throw new UsageException(
              ("--option %s is for Spark's data sources, and none reads %s. For CSV and text there are"
                      + " --delimiter, --no-header, --skip-lines and --encoding.")
                  .formatted(Printable.excerpt(name), input.location()));
        }
      }
      if (!List.of("key").containsAll(input.key())
          && !origin.dataFiles().isEmpty()
          && hasIdleKey.test(origin)) {
        origin
            .run()
            .warn(
                "--key does nothing for %s, which is read as %s. If it has columns, add --format."
                    .formatted(input.location(), origin.format()));
      }
    }
  }

  private static Predicate<Origin> idleOption(List<Origin> origins, String name) {
    boolean isForCsv =
        name.equalsIgnoreCase(Formats.QUOTE_OPTION) || name.equalsIgnoreCase(Formats.ESCAPE_OPTION);
    return idle(
        origins,
        input -> Optional.ofNullable(input.options().get(name)),
        other -> other.isReadBySpark() || (isForCsv && other.isCsv()));
  }

  /**
   * A test that is true for an input if no input that uses the option has the same {@code value} of
   * it.
   */
  private static Predicate<Origin> idle(
      List<Origin> origins, Function<Input, Object> value, Predicate<Origin> usesIt) {
    Set<Object> used =
        origins.stream().filter(usesIt).map(Origin::input).map(value).collect(Collectors.toSet());
    return origin -> !used.contains(value.apply(origin.input()));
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

package io.overlap.input.equality;

import io.overlap.model.Input;
import io.overlap.model.Normalization;
import io.overlap.model.Tolerance;
import io.overlap.model.internal.Formats;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the options say of one column or nested field. A path is the names that lead from it to a
 * field inside; the empty path is the value itself.
 *
 * @param ignored the fields that are left out
 * @param only the fields that are compared, or none if all are
 * @param tolerances by how much the numbers at a path, and inside it, may differ
 * @param steps how text is normalized
 * @param lacksNulls whether a table is text that does not say how it writes null
 */
public record ValueRules(
    List<List<String>> ignored,
    List<List<String>> only,
    Map<List<String>, List<Tolerance>> tolerances,
    List<Normalization> steps,
    boolean lacksNulls)
    implements Serializable {
  static final ValueRules EXACT = normalizing(List.of(), false);

  /** Compares every field, with no tolerance. */
  public static ValueRules normalizing(List<Normalization> steps, boolean lacksNulls) {
    return new ValueRules(List.of(), List.of(), Map.of(), steps, lacksNulls);
  }

  /** Whether some input is text, which cannot tell null from the empty string unless told how. */
  public static boolean lackNulls(List<Input> inputs, List<String> formats) {
    return formats.stream().anyMatch(Set.of(Formats.CSV, Formats.TSV, Formats.TEXT)::contains)
        && inputs.stream().allMatch(input -> input.nullText().isEmpty());
  }

  /** The rules of the field that has one of {@code names}; empty if it is left out. */
  Optional<ValueRules> inside(List<String> names) {
    if (ignored.isEmpty() && only.isEmpty() && tolerances.isEmpty()) {
      return Optional.of(this);
    }
    List<List<String>> ignoredInside = tails(ignored, names);
    List<List<String>> onlyInside = tails(only, names);
    if (ignoredInside.contains(List.of()) || (onlyInside.isEmpty() && !only.isEmpty())) {
      return Optional.empty();
    }
    Map<List<String>, List<Tolerance>> tolerated = new HashMap<>();
    if (!tolerance().isEmpty()) {
      tolerated.put(List.of(), tolerance());
    }
    tolerances.forEach(
        (path, allowed) -> tails(List.of(path), names).forEach(at -> tolerated.put(at, allowed)));
    return Optional.of(
        new ValueRules(
            ignoredInside,
            onlyInside.contains(List.of()) ? List.of() : onlyInside,
            tolerated,
            steps,
            lacksNulls));
  }

  /** Numbers here are equal if any of these allows their difference. */
  List<Tolerance> tolerance() {
    return tolerances.getOrDefault(List.of(), List.of());
  }

  private static List<List<String>> tails(List<List<String>> paths, List<String> firstNames) {
    return paths.stream()
        .filter(path -> !path.isEmpty() && firstNames.contains(path.get(0)))
        .map(path -> List.copyOf(path.subList(1, path.size())))
        .toList();
  }
}

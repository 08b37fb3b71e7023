package io.overlap.sql;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * The columns of one random plan. Every relation in it has {@code a} and {@code b}, each of a key
 * type drawn for the plan, and the bigint {@code v}. So any operator fits above any other.
 */
final class PlanColumns {
  static final List<String> ALL = List.of("a", "b", "v");
  private static final List<List<String>> KEYS =
      List.of(
          List.of("a"),
          List.of("a"),
          List.of("a"),
          List.of("v"),
          List.of("a", "b"),
          List.of("b", "a"),
          List.of("a", "v"),
          ALL);

  private final Choices choose;
  private final int typeOfA;
  private final int typeOfB;
  private final List<String> usualKey;

  PlanColumns(Choices choose) {
    this.choose = choose;
    typeOfA = choose.below(PlanTables.KEY_TYPES.size());
    typeOfB = choose.below(PlanTables.KEY_TYPES.size());
    usualKey = choose.of(KEYS);
  }

  /**
   * Usually one and the same key, so that an operator can use the partitioning of the one below it.
   */
  List<String> key() {
    return choose.percent(70) ? usualKey : choose.of(KEYS);
  }

  /** Selects {@code a} and {@code b} from one of the tables. */
  String stored() {
    return "a%d AS a, b%d AS b".formatted(typeOfA, typeOfB);
  }

  /** Selects all three columns, as functions of a number. */
  String computedFrom(String number) {
    return ALL.stream().map(column -> computed(column, number)).collect(joining(", "));
  }

  /** Selects all three columns: those in {@code kept} as they are, the rest computed from them. */
  String completing(List<String> kept) {
    String hash = "hash(" + String.join(", ", kept) + ")";
    return ALL.stream()
        .map(column -> kept.contains(column) ? column : computed(column, hash))
        .collect(joining(", "));
  }

  /** Selects all three columns for a group of {@code key}, so that they depend on {@code value}. */
  String ofGroup(List<String> key, String value) {
    return ALL.stream()
        .map(
            column ->
                column.equals("v")
                    ? "bigint(%s) + %s AS v".formatted(value, key.contains("v") ? "v" : "0")
                    : key.contains(column) ? column : computed(column, value))
        .collect(joining(", "));
  }

  private String computed(String column, String number) {
    String value =
        switch (column) {
          case "a" -> PlanTables.key(typeOfA, "pmod(%s, 9)".formatted(number));
          case "b" -> PlanTables.key(typeOfB, "pmod(%s, 4)".formatted(number));
          default -> "bigint(pmod(%s, 5))".formatted(number);
        };
    return value + " AS " + column;
  }
}

package io.overlap.input.csv;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Tells a column's name from its values by their looks. It only ever decides whether to refuse. */
final class CellKinds {
  private static final String WORDS = "words";
  private static final Pattern ADDRESS = Pattern.compile("\\S+@\\S+\\.\\S+|\\w+://.*|/.+/.*");
  private static final Pattern NUMBER = Pattern.compile("[-+]?[0-9][0-9.,]*");
  private static final Pattern HEX = Pattern.compile("[-\\p{XDigit}]{8,}");
  private static final Pattern DIGIT = Pattern.compile("[0-9]");

  private CellKinds() {}

  /** Whether {@code first} looks like one more of the records {@code below}. */
  static boolean isRecord(List<String> first, List<List<String>> below) {
    if (first.stream().anyMatch(ADDRESS.asMatchPredicate())) {
      return true;
    }
    boolean isAlike = false;
    for (int i = 0; i < first.size(); i++) {
      String cell = first.get(i);
      Set<String> kinds = kindsOf(i, below);
      if (isName(cell, kinds)) {
        return false;
      }
      // With nothing to compare it to, md5 is a name and 5 is not.
      isAlike |=
          !kind(cell).equals(WORDS)
              && (kinds.isEmpty() ? !kind(cell).startsWith("a") : kinds.contains(kind(cell)));
    }
    return isAlike;
  }

  /** Whether the cell {@code column} of {@code first} is a word above values that never are. */
  static boolean isName(List<String> first, int column, List<List<String>> below) {
    return isName(first.get(column), kindsOf(column, below));
  }

  private static boolean isName(String cell, Set<String> kindsBelow) {
    return !cell.isEmpty()
        && kind(cell).equals(WORDS)
        && !kindsBelow.isEmpty()
        && !kindsBelow.contains(WORDS);
  }

  private static Set<String> kindsOf(int column, List<List<String>> records) {
    return records.stream()
        .filter(cells -> column < cells.size() && !cells.get(column).isEmpty())
        .map(cells -> kind(cells.get(column)))
        .collect(Collectors.toSet());
  }

  /** For text with digits, such as a date or a code, its pattern: 9-9-9 or a_9. */
  private static String kind(String cell) {
    if (ADDRESS.matcher(cell).matches()) {
      return "address";
    }
    if (!DIGIT.matcher(cell).find()) {
      return WORDS;
    }
    if (NUMBER.matcher(cell).matches()) {
      return "number";
    }
    return HEX.matcher(cell).matches()
        ? "hex"
        : cell.replaceAll("\\p{L}+", "a")
            .replaceAll("[0-9]+", "9")
            .replaceAll("9?(?:a9){2,}+a?|9a(?:9a)*+9?", "code");
  }
}

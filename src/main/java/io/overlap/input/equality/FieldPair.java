package io.overlap.input.equality;

import io.overlap.input.records.ColumnNames;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The index of a column or a field in the old table and in the new; -1 in one that lacks it. */
public record FieldPair(int old, int next) {
  /**
   * Every old name in order, then those that only the new table has. The {@code given} pairs come
   * first, then equal names, then if {@code ignoresCase} other spellings.
   */
  public static List<FieldPair> of(
      List<String> old, List<String> next, List<FieldPair> given, boolean ignoresCase) {
    int[] partners = new int[old.size()];
    Arrays.fill(partners, -1);
    var taken = new BitSet();
    for (FieldPair pair : given) {
      partners[pair.old] = pair.next;
      taken.set(pair.next);
    }
    pair(old, next, UnaryOperator.identity(), partners, taken);
    if (ignoresCase) {
      pair(old, next, ColumnNames::folded, partners, taken);
    }
    List<FieldPair> pairs = new ArrayList<>();
    for (int i = 0; i < partners.length; i++) {
      pairs.add(new FieldPair(i, partners[i]));
    }
    for (int i = taken.nextClearBit(0); i < next.size(); i = taken.nextClearBit(i + 1)) {
      pairs.add(new FieldPair(-1, i));
    }
    return pairs;
  }

  /** The field's name in each table that has it, the old one first. The result uses the first. */
  public List<String> names(List<String> oldNames, List<String> newNames) {
    if (old < 0 || next < 0) {
      return List.of(old < 0 ? newNames.get(next) : oldNames.get(old));
    }
    return List.of(oldNames.get(old), newNames.get(next));
  }

  private static void pair(
      List<String> old,
      List<String> next,
      UnaryOperator<String> spelling,
      int[] partners,
      BitSet taken) {
    Map<String, Deque<Integer>> free = new HashMap<>();
    for (int i = taken.nextClearBit(0); i < next.size(); i = taken.nextClearBit(i + 1)) {
      free.computeIfAbsent(spelling.apply(next.get(i)), name -> new ArrayDeque<>()).add(i);
    }
    for (int i = 0; i < partners.length; i++) {
      Deque<Integer> alike = partners[i] < 0 ? free.get(spelling.apply(old.get(i))) : null;
      if (alike != null && !alike.isEmpty()) {
        partners[i] = alike.remove();
        taken.set(partners[i]);
      }
    }
  }
}

package io.overlap.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How inputs relate. Every count is exact. Programs read comparisons and do not construct them:
 * later releases add components.
 *
 * @param sets each input as a set, in order
 * @param regions every region that holds a key, the largest first
 * @param pairs every two inputs: the first with each later one, then the second, and so on
 */
public record Comparison(List<SetFigures> sets, List<Region> regions, List<Pair> pairs) {
  /** The number of keys that are in any input. */
  public long unionCount() {
    return regions.stream().mapToLong(Region::count).sum();
  }

  /** The number of keys that are in every input. */
  public long intersectionCount() {
    return regions.stream()
        .filter(region -> region.inputs().size() == sets.size())
        .mapToLong(Region::count)
        .sum();
  }

  /** The number of keys that some input has and another lacks. It is 0 if all sets are equal. */
  public long differenceCount() {
    return unionCount() - intersectionCount();
  }

  /**
   * One input as a set.
   *
   * @param name its label
   * @param distinctKeys the size of the set
   * @param duplicates the rows that repeat the key of another row
   */
  public record SetFigures(String name, long distinctKeys, long duplicates) {}

  /**
   * The keys that are in certain inputs and in no other.
   *
   * @param inputs the labels of those inputs, in order
   * @param count the number of keys
   * @param samples some of the keys, if samples were asked for
   */
  public record Region(List<String> inputs, long count, @Nullable List<String> samples) {}

  /**
   * How two inputs relate, whatever the others hold.
   *
   * @param left the label of the earlier input
   * @param right the label of the later input
   * @param shared the number of keys that are in both
   * @param jaccard that as a share of the keys that are in either; null if both are empty
   * @param leftInRight that as a share of the left input's keys; null if it is empty
   * @param rightInLeft that as a share of the right input's keys; null if it is empty
   */
  public record Pair(
      String left,
      String right,
      long shared,
      @Nullable Double jaccard,
      @Nullable Double leftInRight,
      @Nullable Double rightInLeft) {}
}

package io.overlap.generator;

/**
 * The true answers for a workload. All its sides have the same counts.
 *
 * @param rows rows in each side
 * @param distinct distinct keys in each side
 * @param intersect keys that are in every side
 * @param subtract keys of the first side that are in no other
 * @param union keys of all sides
 * @param intersectRows rows of the first side whose key is in every side
 * @param subtractRows rows of the first side whose key is in no other
 * @param occurs keys by their occurrences over all sides
 * @param firstOccurs keys by their occurrences in the first side alone
 */
public record Manifest(
    Workload workload,
    long rows,
    long distinct,
    long intersect,
    long subtract,
    long union,
    long intersectRows,
    long subtractRows,
    Occurrences occurs,
    Occurrences firstOccurs) {

  /** The name of the file that holds a manifest, beside the sides' folders. */
  public static final String FILE_NAME = "_manifest.json";

  /** How many keys occur once, twice, and three times or more. */
  public record Occurrences(long once, long twice, long more) {
    static final Occurrences NONE = new Occurrences(0, 0, 0);

    /** These counts with {@code keys} further keys that each occur {@code times} times. */
    Occurrences plus(long keys, long times) {
      return new Occurrences(
          once + (times == 1 ? keys : 0),
          twice + (times == 2 ? keys : 0),
          more + (times > 2 ? keys : 0));
    }
  }
}

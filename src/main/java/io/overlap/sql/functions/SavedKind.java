package io.overlap.sql.functions;

/** What a function tests keys against. */
public enum SavedKind {
  FILTER(
      "might_contain", "might_contain(path, key, ...)", "the key may be in a saved Bloom filter"),
  BITMAP("in_bitmap", "in_bitmap(path, value)", "the value is in a saved Roaring bitmap");

  private final String function;
  private final String call;
  private final String meaning;

  SavedKind(String function, String call, String meaning) {
    this.function = function;
    this.call = call;
    this.meaning = meaning;
  }

  public String function() {
    return function;
  }

  String description() {
    return call + " - whether " + meaning;
  }
}

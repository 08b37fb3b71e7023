package io.overlap.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Numbered keys, so that a range of numbers stands for a set. */
public final class KeyLists {
  private KeyLists() {}

  public static List<String> range(int from, int toExclusive) {
    return IntStream.range(from, toExclusive).mapToObj(number -> "query " + number).toList();
  }

  /** A new text file of the keys of a range, with every third one twice. */
  public static Path file(Path folder, int from, int toExclusive) {
    List<String> keys = range(from, toExclusive);
    List<String> lines = new ArrayList<>(keys);
    IntStream.range(0, keys.size()).filter(i -> i % 3 == 0).mapToObj(keys::get).forEach(lines::add);
    return Cli.file(folder, from + "-" + toExclusive + ".txt", String.join("\n", lines));
  }
}

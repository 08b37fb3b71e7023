package io.overlap.cluster;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.overlap.cluster.SoakInput.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** A command over two inputs, and the obvious way to its answer. */
@SuppressWarnings("ImmutableEnumChecker") // The lists in each constant cannot be changed.
enum SoakCommand {
  INTERSECT("k", "intersect"),
  SUBTRACT("k", "subtract"),
  UNION("k", "union"),
  OCCURS("k", "occurs", "--times=2"),
  INTERSECT_ALL("k", "intersect", "--all"),
  /** At this rate a false positive is too unlikely to allow for. */
  APPROXIMATE("k", "intersect", "--approx", "--fpp=1e-12"),
  COUNT("k count", "count"),
  TOP("k count", "count", "--top=50"),
  INTERSECT_ROWS("k v", "intersect", "--rows"),
  SUBTRACT_ROWS("k v", "subtract", "--rows"),
  DEDUPE("k v", "dedupe", "--keep=last"),
  DIFF("change k v", "diff"),
  COMPARE("k region", "compare", "--names=a,b"),
  /** The first input against a history of the second. */
  UNSEEN("k", "unseen"),
  /** The first input against a saved filter of the second. */
  SAVED_FILTER("k", "bloom");

  final List<String> columns;
  final String name;
  final List<String> options;

  SoakCommand(String columns, String name, String... options) {
    this.columns = List.of(columns.split(" "));
    this.name = name;
    this.options = List.of(options);
  }

  boolean needsValues() {
    return columns.contains("v");
  }

  boolean isPlainSetOperation() {
    return Set.of(INTERSECT, SUBTRACT, INTERSECT_ROWS, SUBTRACT_ROWS).contains(this);
  }

  /** The rows of the result, each with spaces between its cells. */
  List<String> answer(SoakInput a, SoakInput b) {
    Map<String, Long> inA = counts(a.keys().stream());
    Map<String, Long> inB = counts(b.keys().stream());
    Map<String, Long> inAll = counts(Stream.concat(a.keys().stream(), b.keys().stream()));
    Stream<?> rows =
        switch (this) {
          case INTERSECT, APPROXIMATE, SAVED_FILTER ->
              inA.keySet().stream().filter(inB::containsKey);
          case SUBTRACT, UNSEEN -> inA.keySet().stream().filter(key -> !inB.containsKey(key));
          case UNION -> inAll.keySet().stream();
          case OCCURS -> inAll.keySet().stream().filter(key -> inAll.get(key) == 2);
          case INTERSECT_ALL ->
              inA.keySet().stream()
                  .flatMap(key -> times(Math.min(inA.get(key), inB.getOrDefault(key, 0L)), key));
          case COUNT -> inAll.keySet().stream().map(key -> key + " " + inAll.get(key));
          case TOP ->
              inAll.entrySet().stream()
                  .sorted(
                      Map.Entry.<String, Long>comparingByValue()
                          .reversed()
                          .thenComparing(Map.Entry.comparingByKey()))
                  .limit(50)
                  .map(entry -> entry.getKey() + " " + entry.getValue());
          case INTERSECT_ROWS -> a.rows().stream().filter(row -> inB.containsKey(row.k()));
          case SUBTRACT_ROWS -> a.rows().stream().filter(row -> !inB.containsKey(row.k()));
          case DEDUPE -> {
            Map<String, Row> last = new HashMap<>();
            Stream.concat(a.rows().stream(), b.rows().stream())
                .forEach(row -> last.put(row.k(), row));
            yield last.values().stream();
          }
          case DIFF -> changes(a.rows(), b.rows()).stream();
          case COMPARE ->
              inAll.keySet().stream()
                  .map(
                      key ->
                          key
                              + (!inB.containsKey(key)
                                  ? " a"
                                  : inA.containsKey(key) ? " a+b" : " b"));
        };
    return rows.map(Object::toString).toList();
  }

  /** What the report gives as {@code result.count} for these rows. */
  long countOf(List<String> answer) {
    return answer.stream()
        .filter(row -> !row.startsWith("after ") && !row.endsWith(" a+b"))
        .count();
  }

  private static List<String> changes(List<Row> before, List<Row> after) {
    Map<String, List<Row>> gone = beyond(before, after);
    Map<String, List<Row>> come = beyond(after, before);
    List<String> changes = new ArrayList<>();
    for (String key :
        counts(Stream.concat(gone.keySet().stream(), come.keySet().stream())).keySet()) {
      List<Row> old = gone.getOrDefault(key, List.of());
      List<Row> now = come.getOrDefault(key, List.of());
      boolean isChanged = old.size() == 1 && now.size() == 1;
      old.forEach(row -> changes.add((isChanged ? "before " : "removed ") + row));
      now.forEach(row -> changes.add((isChanged ? "after " : "added ") + row));
    }
    return changes;
  }

  private static Map<String, List<Row>> beyond(List<Row> rows, List<Row> others) {
    Map<Row, Long> cancelling = counts(others.stream());
    return counts(rows.stream()).entrySet().stream()
        .flatMap(
            row -> times(row.getValue() - cancelling.getOrDefault(row.getKey(), 0L), row.getKey()))
        .collect(groupingBy(Row::k));
  }

  private static <T> Stream<T> times(long count, T value) {
    return Collections.nCopies((int) Math.max(0, count), value).stream();
  }

  private static <T> Map<T, Long> counts(Stream<T> values) {
    return values.collect(groupingBy(Function.identity(), counting()));
  }
}

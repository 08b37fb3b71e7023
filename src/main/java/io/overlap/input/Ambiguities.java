package io.overlap.input;

import io.overlap.input.csv.DelimitedSource;
import io.overlap.input.integers.RoaringSource;
import io.overlap.input.records.Query;
import io.overlap.input.table.ColumnarSource;
import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.broadcast.Broadcast;

/** Finds inputs that have two readings, where the job's other inputs make the answers differ. */
final class Ambiguities {
  private Ambiguities() {}

  /**
   * Refuses a binary key column whose bytes look like text. It is accepted if there are several
   * inputs and it is binary in all, as the keys then match under either reading.
   */
  static void checkBinaryKeys(List<Source> sources) {
    Map<Integer, Boolean> meetsText = new HashMap<>();
    for (Source source : sources) {
      if (source.records() instanceof ColumnarSource files) {
        files.checkBinaryKey(
            source.query(),
            column -> meetsText.computeIfAbsent(column, unseen -> meetsText(sources, column)));
      }
    }
  }

  /**
   * For each of {@code sources}, the checks to run on its keys, which find out whether another
   * input was read in a doubtful way that changes the answer.
   */
  static List<List<KeyCheck>> checks(Run run, List<Source> sources) {
    Map<Integer, byte[]> headers = new TreeMap<>();
    for (int i = 0; i < sources.size() && sources.size() > 1; i++) {
      int input = i;
      doubtfulHeader(sources.get(i)).ifPresent(key -> headers.put(input, key));
    }
    Broadcast<HeaderKeys> shared =
        headers.isEmpty() ? null : run.broadcast(new HeaderKeys(headers, sources));
    List<Source> sets = sources.stream().filter(Ambiguities::mayBeUnsigned).limit(2).toList();
    List<List<KeyCheck>> all = new ArrayList<>();
    for (Source source : sources) {
      int input = all.size();
      String name = source.name();
      List<KeyCheck> checks = new ArrayList<>();
      if (shared != null && headers.size() > (headers.containsKey(input) ? 1 : 0)) {
        checks.add(keys -> shared.value().check(keys, input, name));
      }
      sets.stream()
          .filter(set -> !set.equals(source) && !source.key().isInteger())
          .findFirst()
          .ifPresent(set -> checks.add(KeyCheck.notUnsigned(set.name(), name)));
      all.add(List.copyOf(checks));
    }
    return all;
  }

  private static boolean mayBeUnsigned(Source source) {
    return source.records() instanceof RoaringSource set
        && set.mayBeUnsigned()
        && source.query().input().keyExpression().isEmpty();
  }

  private static Optional<byte[]> doubtfulHeader(Source source) {
    Query query = source.query();
    return source.records() instanceof DelimitedSource csv
            && query.takesAllColumns()
            && Stream.of(csv.columns().schema().fieldNames())
                .noneMatch(name -> Query.names(query.input().where().orElse(""), name))
        ? csv.unconfirmedHeader().map(source::keyOf)
        : Optional.empty();
  }

  private static boolean meetsText(List<Source> sources, int column) {
    return sources.size() == 1
        || !sources.stream().allMatch(other -> isBinary(other.key(), column));
  }

  private static boolean isBinary(KeySchema key, int column) {
    return column < key.size() && key.column(column).type() == KeyColumn.Type.BINARY;
  }
}

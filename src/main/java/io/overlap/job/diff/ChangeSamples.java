package io.overlap.job.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.engine.rows.RowChanges.Change;
import io.overlap.input.equality.CommonFields;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyParts;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.model.DiffFigures.Cell;
import io.overlap.model.DiffFigures.Sample;
import io.overlap.report.Json;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.values.JsonMark;
import io.overlap.spark.values.JsonText;
import io.overlap.spark.values.ValueText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Fetches an example of each changed column, and sample rows of each kind of change. The tally says
 * which partitions have them, so only a few are computed again, and each sends a bounded number.
 *
 * @param rowsOfAKind how many sample rows are wanted of each kind of change
 */
record ChangeSamples(CommonFields columns, int keyParts, int rowsOfAKind) implements Serializable {
  // Asking this many partitions gives a small job the same examples under any hash seed.
  private static final int LEAST_PARTITIONS = 4;
  private static final int FIRST_CELLS = 30;
  private static final int MAX_CELLS = 100;
  private static final int MAX_CODE_POINTS = 200;
  private static final int SHOWN_BEFORE_DIFFERENCE = 20;
  // Shorter keys first, so that non-negative integers sort by value.
  private static final Comparator<String> KEY_ORDER =
      Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

  /** A sample of what the tally counts at {@code index}. */
  record Found(int index, Sample sample) {}

  /**
   * Runs a job, unless nothing is wanted. The samples are by the tally's index, in order of key.
   */
  Map<Integer, List<Sample>> fetch(JavaRDD<RowBatch> changes, Map<Integer, long[]> counts)
      throws IOException {
    TreeMap<Integer, BitSet> wanted = wantedByPartition(counts);
    Map<Integer, List<Sample>> samples = new HashMap<>();
    if (wanted.isEmpty()) {
      return samples;
    }
    List<BitSet> inOrder = List.copyOf(wanted.values());
    List<String> answers =
        Partitions.some(changes, wanted.keySet())
            .mapPartitionsWithIndex(
                (i, batches) -> List.of(Json.of(find(batches, inOrder.get(i)))).iterator(), false)
            .collect();
    for (String answer : answers) {
      for (Found one : Json.read(new ByteArrayInputStream(answer.getBytes(UTF_8)), Found[].class)) {
        offer(samples, one.index, one.sample.key(), one::sample);
      }
    }
    return samples;
  }

  private int limit(int index) {
    return index >= ChangeTally.FIRST_COLUMN ? 1 : index == Change.BEFORE.state() ? 0 : rowsOfAKind;
  }

  private TreeMap<Integer, BitSet> wantedByPartition(Map<Integer, long[]> counts) {
    var wanted = new TreeMap<Integer, BitSet>();
    var inOrder = new TreeMap<>(counts);
    for (int index = 0; index < ChangeTally.FIRST_COLUMN + columns.schema().length(); index++) {
      long found = 0;
      int asked = 0;
      for (Map.Entry<Integer, long[]> partition : inOrder.entrySet()) {
        if (limit(index) == 0 || (found >= limit(index) && asked >= LEAST_PARTITIONS)) {
          break;
        }
        if (partition.getValue()[index] > 0) {
          wanted.computeIfAbsent(partition.getKey(), unseen -> new BitSet()).set(index);
          found += partition.getValue()[index];
          asked++;
        }
      }
    }
    return wanted;
  }

  private List<Found> find(Iterator<RowBatch> batches, BitSet wanted) {
    Map<Integer, List<Sample>> samples = new HashMap<>();
    while (batches.hasNext()) {
      RowBatch batch = batches.next();
      for (int i = 0; i < batch.size(); i++) {
        if (batch.rows().state(i) != Change.BEFORE.state()) {
          offerRow(batch, i, wanted, samples);
        }
      }
    }
    return samples.entrySet().stream()
        .flatMap(some -> some.getValue().stream().map(one -> new Found(some.getKey(), one)))
        .toList();
  }

  private void offerRow(RowBatch batch, int row, BitSet wanted, Map<Integer, List<Sample>> into) {
    KeyBatch rows = batch.rows();
    int state = rows.state(row);
    String key = keyText(batch.keys(), row);
    BitSet changed =
        state == Change.AFTER.state()
            ? ChangeTally.changedColumns(columns, rows, row)
            : new BitSet();
    if (wanted.get(state)) {
      offer(into, state, key, () -> sample(rows, row, key, shown(changed), changed));
    }
    changed.stream()
        .filter(column -> wanted.get(ChangeTally.FIRST_COLUMN + column))
        .forEach(
            column ->
                offer(
                    into,
                    ChangeTally.FIRST_COLUMN + column,
                    key,
                    () -> sample(rows, row, key, List.of(column), changed)));
  }

  private void offer(Map<Integer, List<Sample>> into, int index, String key, Supplier<Sample> one) {
    List<Sample> best = into.computeIfAbsent(index, unseen -> new ArrayList<>());
    int at = best.size();
    while (at > 0 && KEY_ORDER.compare(key, best.get(at - 1).key()) < 0) {
      at--;
    }
    if (at < limit(index)) {
      best.add(at, one.get());
      best.subList(Math.min(limit(index), best.size()), best.size()).clear();
    }
  }

  private List<Integer> shown(BitSet changed) {
    var shown = (BitSet) changed.clone();
    shown.set(0, Math.min(FIRST_CELLS, columns.schema().length()));
    return shown.stream().limit(MAX_CELLS).boxed().toList();
  }

  private Sample sample(KeyBatch rows, int row, String key, List<Integer> shown, BitSet changed) {
    boolean isAdded = rows.state(row) == Change.ADDED.state();
    boolean isRemoved = rows.state(row) == Change.REMOVED.state();
    List<Cell> cells = new ArrayList<>();
    for (int column : shown) {
      String before = isAdded ? null : string(rows, isRemoved ? row : row - 1, column);
      String after = isRemoved ? null : string(rows, row, column);
      int same = changed.get(column) ? StringUtils.indexOfDifference(before, after) : 0;
      int from = same < 2 * SHOWN_BEFORE_DIFFERENCE ? 0 : same - SHOWN_BEFORE_DIFFERENCE;
      cells.add(
          new Cell(
              column,
              before == null ? null : cut(before, from),
              after == null ? null : cut(after, from),
              changed.get(column)));
    }
    return new Sample(isAdded ? "added" : isRemoved ? "removed" : "changed", key, cells);
  }

  private @Nullable String string(KeyBatch rows, int row, int column) {
    UTF8String text = columns.text(columns.compact().at(rows, row), column);
    if (text == null) {
      return null;
    }
    // Where a column has several of JSON's types, the type may be all that changed.
    boolean isMixedString =
        JsonMark.MIXED.isOn(columns.types().get(column).marks())
            && JsonText.parse(text) instanceof UTF8String;
    return isMixedString ? ValueText.json(JsonText.parse(text)) : text.toString();
  }

  private String keyText(KeyBatch keys, int row) {
    return keys.length(row) == 0
        ? ""
        : cut(
            Stream.of(KeyParts.split(keys.bytes(), keys.offset(row), keys.length(row), keyParts))
                .map(part -> new String(part, UTF_8))
                .collect(Collectors.joining(", ")),
            0);
  }

  private static String cut(String text, int from) {
    int start = from > 0 && Character.isLowSurrogate(text.charAt(from)) ? from - 1 : from;
    boolean isLong = text.codePointCount(start, text.length()) > MAX_CODE_POINTS;
    return (start > 0 ? "..." : "")
        + (isLong
            ? text.substring(start, text.offsetByCodePoints(start, MAX_CODE_POINTS)) + "..."
            : text.substring(start));
  }
}

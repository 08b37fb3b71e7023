package io.overlap.input;

import io.overlap.input.equality.JsonRowKey;
import io.overlap.input.equality.TypedRowKey;
import io.overlap.input.equality.ValueRules;
import io.overlap.input.json.JsonSource;
import io.overlap.input.records.Origin;
import io.overlap.input.records.Query;
import io.overlap.input.records.RecordScan;
import io.overlap.input.records.RecordSource;
import io.overlap.input.records.RowKey;
import io.overlap.model.Input;
import io.overlap.model.internal.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Gives the inputs of a job that names no key the {@link RowKey} of their whole rows. */
final class RowKeys {
  private final boolean areAllJson;
  private @Nullable List<String> firstFields;

  private RowKeys(boolean areAllJson) {
    this.areAllJson = areAllJson;
  }

  /**
   * Empty if the ordinary key is to be used: if a key is named, the keys are bare or read as
   * integers, or an input is text that cannot tell null from the empty string.
   */
  static Optional<RowKeys> of(List<Origin> origins) {
    List<Input> inputs = origins.stream().map(Origin::input).toList();
    List<String> formats = origins.stream().map(Origin::format).toList();
    if (inputs.stream().anyMatch(one -> !one.key().isEmpty() || one.keyExpression().isPresent())
        || ValueRules.lackNulls(inputs, formats)
        || origins.stream().anyMatch(one -> one.settings().integers() || isOfBareKeys(one))) {
      return Optional.empty();
    }
    return Optional.of(
        new RowKeys(
            origins.stream()
                .filter(one -> one.files().isEmpty() || !one.dataFiles().isEmpty())
                .allMatch(one -> one.format().equals(Formats.JSONL))));
  }

  /** A column that only some Parquet or ORC files have is null in the others, as in a diff. */
  static Origin adapt(Origin origin) {
    return origin.isReadBySpark() ? origin.withInput(origin.input().withOptionalKey()) : origin;
  }

  /** Empty unless the key is made from whole lines of JSON. */
  Optional<Query> queryOfLines(Origin origin, RecordSource records) {
    if (!areAllJson || !(records instanceof JsonSource json)) {
      return Optional.empty();
    }
    if (firstFields == null) {
      firstFields = List.of(json.columns().schema().fieldNames());
    }
    List<List<String>> paths = new ArrayList<>(List.of(List.of(Query.LINE)));
    json.partitionNames().forEach(name -> paths.add(List.of(name)));
    return Optional.of(new Query(origin.run(), origin.input(), paths, true));
  }

  RowKey of(Query query, RecordScan scan) {
    List<Integer> ordinals = scan.projection().keyOrdinals();
    List<String> names = query.keyPaths().stream().map(path -> String.join(".", path)).toList();
    if (firstFields != null) {
      return new JsonRowKey(
          firstFields, names.stream().skip(1).toList(), ordinals, query.input().normalization());
    }
    return new TypedRowKey(
        IntStream.range(0, names.size())
            .mapToObj(
                i -> {
                  StructField field = scan.schema().fields()[ordinals.get(i)];
                  return new StructField(names.get(i), field.dataType(), true, field.metadata());
                })
            .toList(),
        ordinals,
        query.input().normalization());
  }

  private static boolean isOfBareKeys(Origin origin) {
    return !origin.isReadBySpark() && !origin.isCsv() && !origin.format().equals(Formats.JSONL);
  }
}

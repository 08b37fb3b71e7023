package io.overlap.job.diff;

import io.overlap.engine.rows.RowChanges;
import io.overlap.input.Source;
import io.overlap.input.equality.CommonType;
import io.overlap.input.equality.ValueRules;
import io.overlap.input.equality.ValueType;
import io.overlap.input.records.ColumnNames;
import io.overlap.job.lifecycle.Job;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyParts;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.spark.rows.RowConversion;
import io.overlap.spark.rows.RowConversion.Change;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Spells the text in a table's keys as its values are compared, so that equal rows have equal keys.
 *
 * @param parts the change to each of the key's columns
 */
record PairingKeys(boolean isKeyed, List<Change> parts) implements Serializable {
  static final PairingKeys AS_READ = new PairingKeys(true, List.of());

  private static final byte[] NO_KEY = {};

  /** Leaves every key out. */
  static final PairingKeys NONE = new PairingKeys(false, List.of());

  /** For the keys of the old table, and then of the new. */
  static List<PairingKeys> of(Job job, ValueRules rules) {
    if (job.request().options().integers()) {
      return List.of(AS_READ, AS_READ);
    }
    Source old = job.sources().get(0);
    Source next = job.sources().get(1);
    List<ValueType> oldTypes = types(old);
    List<ValueType> newTypes = types(next);
    return List.of(of(old, oldTypes, newTypes, rules), of(next, newTypes, oldTypes, rules));
  }

  private static PairingKeys of(
      Source source, List<ValueType> own, List<ValueType> other, ValueRules rules) {
    boolean isNormalized = !source.input().normalization().isEmpty();
    return new PairingKeys(
        true,
        IntStream.range(0, own.size())
            .mapToObj(i -> CommonType.ofKey(own.get(i), other.get(i), rules, isNormalized))
            .toList());
  }

  /**
   * A function that gives a batch's rows, which are entries of {@link RowChanges}, with their keys
   * respelled or, if there is no key, left out.
   */
  Function<RowBatch, KeyBatch> newSpeller() {
    if (isKeyed && parts.stream().allMatch(RowConversion.NONE::equals)) {
      return RowBatch::rows;
    }
    var respelled = new KeyBatch();
    return rows -> {
      respelled.clear();
      for (int i = 0; i < rows.size(); i++) {
        RowChanges.addWithKey(
            rows.rows(), i, isKeyed ? respell(rows.keys(), i) : NO_KEY, respelled);
      }
      return respelled;
    };
  }

  private byte[] respell(KeyBatch keys, int index) {
    byte[][] texts =
        KeyParts.split(keys.bytes(), keys.offset(index), keys.length(index), parts.size());
    for (int part = 0; part < texts.length; part++) {
      Object text = parts.get(part).apply(UTF8String.fromBytes(texts[part]));
      texts[part] = ((UTF8String) Objects.requireNonNull(text)).getBytes();
    }
    return KeyParts.join(texts);
  }

  private static List<ValueType> types(Source source) {
    List<String> names = source.key().names();
    List<String> columnNames = source.columnNames();
    var all = new ColumnNames(columnNames, source.name());
    List<String> wanted =
        names.stream()
            .flatMap(name -> all.firstOf(name).stream())
            .map(start -> columnNames.get(start.index()))
            .toList();
    StructType columns = source.rowsToCompare(wanted::contains).schema();
    return names.stream()
        .map(new ColumnNames(columns, source.name())::path)
        .map(path -> path.map(found -> ValueType.of(ColumnNames.field(columns, found))))
        .map(type -> type.orElse(ValueType.NULL))
        .toList();
  }
}

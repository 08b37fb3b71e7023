package io.overlap.job.diff;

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
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Spells the text in a table's keys as its values are compared, so that equal rows have equal keys.
 *
 * @param parts the change to each of the key's columns
 */
record PairingKeys(List<Change> parts) implements Serializable {
  static final PairingKeys AS_READ = new PairingKeys(List.of());

  /** For the keys of the old table, if {@code input} is 0, or of the new. */
  static PairingKeys of(Job job, int input, ValueRules rules) {
    Source own = job.sources().get(input);
    List<ValueType> ownTypes = types(own);
    List<ValueType> otherTypes = types(job.sources().get(1 - input));
    boolean isNormalized = !job.request().inputs().get(input).normalization().isEmpty();
    return new PairingKeys(
        IntStream.range(0, own.key().size())
            .mapToObj(
                i ->
                    job.request().options().integers()
                        ? RowConversion.NONE
                        : CommonType.ofKey(ownTypes.get(i), otherTypes.get(i), rules, isNormalized))
            .toList());
  }

  boolean changesNothing() {
    return parts.stream().allMatch(RowConversion.NONE::equals);
  }

  /** The {@code rows} with their keys spelled for pairing. */
  RowBatch apply(RowBatch rows) {
    KeyBatch keys = rows.keys();
    var respelled = new RowBatch();
    respelled.rows().borrow(rows.rows().bytes());
    for (int i = 0; i < rows.size(); i++) {
      byte[][] texts = KeyParts.split(keys.bytes(), keys.offset(i), keys.length(i), parts.size());
      for (int part = 0; part < texts.length; part++) {
        Object text = parts.get(part).apply(UTF8String.fromBytes(texts[part]));
        texts[part] = ((UTF8String) Objects.requireNonNull(text)).getBytes();
      }
      byte[] key = KeyParts.join(texts);
      respelled.keys().addCopy(key, 0, key.length);
      respelled.rows().addSlice(rows.rows().offset(i), rows.rows().length(i));
    }
    return respelled;
  }

  private static List<ValueType> types(Source source) {
    List<String> names = source.key().names();
    var all = new ColumnNames(source.columnNames(), source.name());
    List<String> wanted =
        names.stream()
            .flatMap(name -> all.firstOf(name).stream())
            .map(start -> source.columnNames().get(start.index()))
            .toList();
    StructType columns = source.rowsToCompare(wanted::contains).schema();
    return names.stream()
        .map(new ColumnNames(columns, source.name())::path)
        .map(path -> path.map(found -> ValueType.of(ColumnNames.field(columns, found))))
        .map(type -> type.orElse(ValueType.NULL))
        .toList();
  }
}

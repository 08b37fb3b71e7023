package io.overlap.input.equality;

import io.overlap.input.records.RowKey;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.KeyParts;
import io.overlap.model.Normalization;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.rows.TextForms;
import io.overlap.spark.values.JsonText;
import io.overlap.spark.values.ValueText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The key of a line of JSON, which may have any fields.
 *
 * @param sortedBy the fields that come first in the key, so that keys sort by them
 * @param folders the names of the input's partition columns
 * @param ordinals where in a row the line is, and then each of the {@code folders}
 */
public record JsonRowKey(
    List<String> sortedBy, List<String> folders, List<Integer> ordinals, List<Normalization> steps)
    implements RowKey {
  @Override
  public KeySchema key() {
    return KeySchema.TEXT;
  }

  @Override
  public BiConsumer<InternalRow, KeyBuffer> newEncoder() {
    var rules = ValueRules.normalizing(steps, false);
    return (row, key) -> {
      UTF8String line = row.getUTF8String(ordinals.get(0)).trimAll();
      if (!(JsonText.parse(line) instanceof Map<?, ?> stored)) {
        // It holds half a surrogate pair, which has no other spelling.
        TextForms.appendString(line, key);
        return;
      }
      Object fields =
          new Canonical(Canonical.Written.JSON, true)
              .of(withFolders(stored, row), ValueType.ANY, rules);
      Map<?, ?> rest = (Map<?, ?>) Objects.requireNonNull(fields);
      KeyParts.append(
          sortedBy.size() + 1,
          (part, out) ->
              appendValue(part < sortedBy.size() ? rest.remove(sortedBy.get(part)) : rest, out),
          key);
    };
  }

  private Map<Object, @Nullable Object> withFolders(Map<?, ?> stored, InternalRow row) {
    Map<Object, @Nullable Object> fields = new HashMap<>(stored);
    for (int i = 0; i < folders.size(); i++) {
      if (!row.isNullAt(ordinals.get(1 + i))) {
        fields.put(folders.get(i), row.getUTF8String(ordinals.get(1 + i)));
      }
    }
    return fields;
  }

  // The last byte tells the string "5" from the number.
  private static void appendValue(@Nullable Object value, KeyBuffer key) {
    if (value != null) {
      TextForms.appendString(ValueText.of(value), key);
      key.append((byte) 0);
      key.append((byte) (value instanceof UTF8String ? 's' : 'v'));
    }
  }
}

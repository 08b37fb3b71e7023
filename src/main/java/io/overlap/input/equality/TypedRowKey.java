package io.overlap.input.equality;

import io.overlap.input.equality.ValueType.Kind;
import io.overlap.input.records.RowKey;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.KeyOrder;
import io.overlap.kernel.keys.KeyParts;
import io.overlap.kernel.keys.Normalizer;
import io.overlap.model.Normalization;
import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.rows.KeyTypes;
import io.overlap.spark.rows.TextForms;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/**
 * The key of a row with typed columns. It has a part for each, which is empty only for null.
 *
 * @param ordinals where in a row each of the {@code fields} is
 */
public record TypedRowKey(
    List<StructField> fields, List<Integer> ordinals, List<Normalization> steps) implements RowKey {
  private static final int LONG_DIGITS = 19;

  @Override
  public KeySchema key() {
    return KeySchema.of(fields.stream().map(this::sortedAs).toList());
  }

  @Override
  public BiConsumer<InternalRow, KeyBuffer> newEncoder() {
    List<TextForms.Writer> writers = fields.stream().map(this::writer).toList();
    int[] at = ordinals.stream().mapToInt(Integer::intValue).toArray();
    return (row, key) -> {
      int start = key.length();
      KeyParts.append(
          at.length,
          (part, out) -> {
            if (!row.isNullAt(at[part])) {
              writers.get(part).append(row, at[part], out);
            }
          },
          key);
      if (key.length() == start) {
        IntStream.range(0, Math.max(1, at.length - 1)).forEach(i -> key.append(KeyParts.SEPARATOR));
      }
    };
  }

  private KeyColumn sortedAs(StructField field) {
    if (!hasTextForm(ValueType.of(field)) || !steps.isEmpty()) {
      return KeyColumn.of(field.name(), KeyColumn.Type.STRING);
    }
    KeyColumn column = KeyTypes.column(field.name(), field);
    // A key of one integer column would be parsed as a number, which fails for null. So the column
    // is declared as a decimal.
    return KeySchema.of(List.of(column)).isInteger()
        ? KeyColumn.decimal(field.name(), LONG_DIGITS, 0)
        : column;
  }

  private TextForms.Writer writer(StructField field) {
    ValueType type = ValueType.of(field);
    if (hasTextForm(type)) {
      return neverEmpty(TextForms.writer(KeyTypes.column(field.name(), field)));
    }
    var common = CommonType.of(field.name(), type, type, ValueRules.normalizing(steps, false));
    if (type.isNumber()) {
      return (row, at, key) -> {
        var number = (Number) common.ofOld().apply(row.get(at, type.type));
        long bits = Double.doubleToLongBits(Objects.requireNonNull(number).doubleValue());
        KeyOrder.appendNumber(bits < 0 ? bits ^ Long.MAX_VALUE : bits, key);
      };
    }
    UnsafeProjection packer = UnsafeProjection.create(new DataType[] {common.type()});
    return (row, at, key) -> {
      InternalRow value =
          new GenericInternalRow(new Object[] {common.ofOld().apply(row.get(at, type.type))});
      byte[] bytes = packer.apply(value).getBytes();
      key.append(bytes, 0, bytes.length);
    };
  }

  /**
   * Adds two zero bytes to text that is empty or ends in one, which keeps it unique and in order.
   */
  private TextForms.Writer neverEmpty(TextForms.Writer text) {
    var normalizer = new Normalizer(steps);
    return (InternalRow row, int at, KeyBuffer key) -> {
      int start = key.length();
      text.append(row, at, key);
      normalizer.applyInPlace(key, start);
      if (key.length() == start || key.bytes()[key.length() - 1] == 0) {
        key.append((byte) 0);
        key.append((byte) 0);
      }
    };
  }

  private static boolean hasTextForm(ValueType type) {
    return !type.isNested()
        && !List.of(Kind.FLOAT, Kind.DOUBLE, Kind.OTHER, Kind.ANY).contains(type.kind);
  }
}

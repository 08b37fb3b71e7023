package io.overlap.input.equality;

import io.overlap.spark.rows.CompactRows;
import io.overlap.spark.rows.RowConversion;
import io.overlap.spark.values.PlainValues;
import io.overlap.spark.values.ValueText;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The columns of two tables, or the fields of two structs, each in its {@link CommonType}, with the
 * conversion of each table's rows to those types.
 */
public record CommonFields(
    StructType schema,
    RowConversion ofOld,
    RowConversion ofNew,
    List<CommonType> types,
    CompactRows compact)
    implements Serializable {
  /** One column or field of the result. */
  public record Field(String name, FieldPair place, CommonType common) {}

  public static CommonFields of(StructType old, StructType next, List<Field> fields) {
    var schema =
        new StructType(
            fields.stream()
                .map(one -> new StructField(one.name, one.common.type(), true, one.common.marks()))
                .toArray(StructField[]::new));
    List<CommonType> types = fields.stream().map(Field::common).toList();
    return new CommonFields(
        schema,
        new RowConversion(
            old,
            fields.stream().mapToInt(field -> field.place.old()).toArray(),
            types.stream().map(CommonType::ofOld).toList(),
            schema),
        new RowConversion(
            next,
            fields.stream().mapToInt(field -> field.place.next()).toArray(),
            types.stream().map(CommonType::ofNew).toList(),
            schema),
        types,
        new CompactRows(schema));
  }

  /** Whether a field of two converted rows counts as equal. */
  public boolean areEqual(InternalRow old, InternalRow next, int field) {
    CommonType common = types.get(field);
    return Match.at(common.match(), old, next, field, common.type());
  }

  /** A field of a converted row as a result in CSV has it. */
  public @Nullable UTF8String text(InternalRow row, int field) {
    CommonType common = types.get(field);
    Metadata marks = common.type() instanceof StringType ? Metadata.empty() : common.marks();
    Object value = PlainValues.at(row, field, common.type(), marks);
    return value == null ? null : ValueText.of(value);
  }

  /** Whether rows can be equal although their bytes differ. */
  boolean isInexact() {
    return types.stream().anyMatch(type -> type.match() != null);
  }
}

package io.overlap.input.table;

import io.overlap.spark.rows.NestedTypes;
import io.overlap.spark.rows.OrcTimestamps;
import io.overlap.spark.rows.TextType;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What a file says of a column beyond its Spark type, kept in the metadata of the column's field.
 */
public final class FieldMarks {
  static final Metadata NONE = Metadata.empty();

  /** A column that has no type, as pandas writes one that holds only nulls. */
  public static final Metadata UNTYPED =
      new MetadataBuilder().putBoolean("overlap.untyped", true).build();

  /** Bytes of which the writer did not say whether they are text. */
  static final Metadata UNANNOTATED =
      new MetadataBuilder().putBoolean("overlap.unannotated", true).build();

  private static final String PROBLEM = "overlap.problem";

  private FieldMarks() {}

  /** A column that cannot be read, for a reason that completes "The column x ...". */
  static Metadata unreadable(String problem) {
    return new MetadataBuilder().putString(PROBLEM, problem).build();
  }

  static Optional<String> problem(StructField field) {
    return field.metadata().contains(PROBLEM)
        ? Optional.of(field.metadata().getString(PROBLEM))
        : Optional.empty();
  }

  /**
   * Whether {@code marks} have no bearing on the column's values. Spark's mark of a CHAR, for
   * example, has.
   */
  static boolean areIdle(Metadata marks) {
    return marks.equals(UNANNOTATED) || marks.map().keys().forall("comment"::equals);
  }

  /** Whether the values need more than Spark's reader to become right. */
  static boolean needsDecoding(Metadata marks) {
    return TextType.of(marks).isPresent()
        || OrcTimestamps.isMarked(marks)
        || marks.equals(ParquetEncodings.BINARY_DECIMAL);
  }

  /**
   * {@code field} with the marks of the file's primitive columns, which are in the same order as
   * the types inside it. A map's keys take none. Marks that the file itself holds are dropped.
   */
  static StructField applied(StructField field, Iterator<Metadata> marks) {
    DataType type = field.dataType();
    while (type instanceof ArrayType || type instanceof MapType) {
      if (type instanceof MapType map) {
        applied(DataTypes.createStructField("key", map.keyType(), true), marks);
      }
      type = type instanceof MapType map ? map.valueType() : ((ArrayType) type).elementType();
    }
    Metadata own = NONE;
    if (type instanceof StructType struct) {
      type =
          new StructType(
              Stream.of(struct.fields())
                  .map(inner -> applied(inner, marks))
                  .toArray(StructField[]::new));
    } else {
      own = marks.hasNext() ? marks.next() : NONE;
      type = TextType.of(own).isPresent() ? DataTypes.StringType : type;
    }
    boolean isOurs = field.metadata().map().keys().exists(key -> key.startsWith("overlap."));
    return new StructField(
        field.name(),
        NestedTypes.with(field.dataType(), type),
        true,
        own.equals(NONE) && !isOurs ? field.metadata() : own);
  }
}

package io.overlap.output.table;

import static io.overlap.output.format.Partitioning.column;
import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.rtrim;

import io.overlap.model.UsageException;
import io.overlap.output.format.ResultRows;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.values.Widening;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;
import scala.Option;

/**
 * Fits a result to the columns of an existing table.
 *
 * @param table its name, as the subject of a sentence
 */
public record TableColumns(String table, StructType columns) {
  /** Throws unless each column has one in {@code result}, of a type that it holds without loss. */
  public void checkHold(StructType result) {
    boolean holds =
        columns.length() == result.length()
            && Stream.of(columns.fields())
                    .flatMap(to -> sourceOf(to, result).filter(from -> widens(from, to)).stream())
                    .distinct()
                    .count()
                == columns.length();
    if (!holds) {
      throw new UsageException(
          "%s has the columns %s, and the result has %s. Write to another table, or drop this one first."
              .formatted(table, listed(columns), listed(result)));
    }
  }

  /**
   * The rows with the table's names, order and types. Computing them fails if a value is too long
   * for a CHAR or a VARCHAR.
   */
  public ResultRows fit(SparkSession spark, ResultRows rows) {
    StructType wanted = columns.asNullable();
    Dataset<Row> frame =
        rows.toFrame(spark)
            .select(
                Stream.of(wanted.fields())
                    .map(
                        to ->
                            column(sourceOf(to, rows.schema()).orElseThrow().name())
                                .cast(to.dataType())
                                .as(to.name()))
                    .toArray(Column[]::new));
    List<StructField> limited =
        Stream.of(wanted.fields())
            .filter(field -> CharVarcharUtils.hasCharVarchar(declaredType(field)))
            .toList();
    for (StructField field : limited) {
      frame =
          refusing(
              frame,
              isTooLong(column(field.name()), declaredType(field)),
              "%s has the column %s %s, and the result has a longer value. Widen the column."
                  .formatted(table, field.name(), declaredType(field).simpleString()));
    }
    JavaRDD<InternalRow> fitted = InternalRows.of(frame);
    if (!limited.isEmpty()) {
      var padding = new PaddedRows(wanted, List.of(wanted.fieldNames()));
      fitted = fitted.map(padding::of);
    }
    return new ResultRows(fitted, wanted);
  }

  /**
   * Passes {@code rows} through, and fails with {@code message} at one for which {@code isRefused}
   * is true.
   */
  static Dataset<Row> refusing(Dataset<Row> rows, Column isRefused, String message) {
    UDF0<Boolean> refuse =
        () -> {
          throw new UsageException(message);
        };
    Column refusal = functions.udf(refuse, DataTypes.BooleanType).apply();
    return rows.where(functions.when(isRefused, refusal).otherwise(true));
  }

  /** The type with its CHARs and VARCHARs, which Spark's schemas show as strings. */
  static DataType declaredType(StructField field) {
    Option<DataType> declared = CharVarcharUtils.getRawType(field.metadata());
    return declared.isDefined() ? declared.get() : field.dataType();
  }

  private static Column isTooLong(Column value, DataType type) {
    if (type instanceof StructType struct) {
      return Stream.of(struct.fields())
          .map(field -> isTooLong(value.getField(field.name()), field.dataType()))
          .reduce(functions.lit(false), Column::or);
    } else if (type instanceof ArrayType array) {
      return functions.exists(value, element -> isTooLong(element, array.elementType()));
    } else if (type instanceof MapType map) {
      return isTooLong(functions.map_keys(value), DataTypes.createArrayType(map.keyType()))
          .or(isTooLong(functions.map_values(value), DataTypes.createArrayType(map.valueType())));
    } else if (type instanceof CharType fixed) {
      return length(rtrim(value)).gt(fixed.length());
    }
    return type instanceof VarcharType varying
        ? length(value).gt(varying.length())
        : functions.lit(false);
  }

  /** Columns pair by name in any letter case. Two lone columns pair whatever their names. */
  private Optional<StructField> sourceOf(StructField wanted, StructType result) {
    return Stream.of(result.fields())
        .filter(field -> result.length() == 1 || field.name().equalsIgnoreCase(wanted.name()))
        .min(Comparator.comparing(field -> !field.name().equals(wanted.name())));
  }

  private static boolean widens(StructField source, StructField target) {
    return Widening.holds(target.dataType().asNullable(), source.dataType().asNullable());
  }

  private static String listed(StructType schema) {
    return Stream.of(schema.fields())
        .map(field -> field.name() + " " + field.dataType().simpleString())
        .collect(joining(", ", "(", ")"));
  }
}

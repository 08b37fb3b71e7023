package io.overlap.sql.functions;

import io.overlap.model.UsageException;
import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.LazySession;
import io.overlap.spark.Run;
import io.overlap.spark.rows.KeyTypes;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A function before Spark has given it the types of its arguments. Spark never shows it their
 * values, so the file is not opened until the first row.
 *
 * @param maxBytes the most memory that a file may take, if the user has said
 */
public record MembershipFunction(SavedKind kind, @Nullable Long maxBytes)
    implements UnboundFunction {
  @Override
  public String name() {
    return kind.function();
  }

  @Override
  public String description() {
    return kind.description();
  }

  /** Spark turns an {@link UnsupportedOperationException} into its own error of analysis. */
  @Override
  public BoundFunction bind(StructType arguments) {
    DataType[] types =
        Stream.of(arguments.fields()).map(StructField::dataType).toArray(DataType[]::new);
    if (types.length < 2
        || !(types[0] instanceof StringType)
        || (kind == SavedKind.BITMAP && types.length > 2)) {
      throw new UnsupportedOperationException("Call it as " + description() + ".");
    }
    KeySchema key = KeySchema.of(Stream.of(types).skip(1).map(MembershipFunction::column).toList());
    // The run only broadcasts Hadoop's settings, which Spark removes once no plan refers to them.
    var run = new Run(LazySession.of(SparkSession.active()).session());
    return new BoundMembership(
        kind, types, key, new SavedFiles(run.storage(), maxBytes), run.spark().sc());
  }

  private static KeyColumn column(DataType type) {
    try {
      return KeyTypes.column("key", type);
    } catch (UsageException notAKey) {
      throw new UnsupportedOperationException(
          "A key cannot have the type %s. Cast it as the saved keys were."
              .formatted(type.simpleString()),
          notAKey);
    }
  }
}

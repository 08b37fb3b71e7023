package io.overlap.sql.functions;

import io.overlap.job.filters.RowTest;
import io.overlap.model.UsageException;
import io.overlap.model.internal.KeySchema;
import java.util.Arrays;
import java.util.Objects;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.QueryPlanningTracker$;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * One call of a function in a plan. Each task has its own copy, which looks at the file once. The
 * driver's copy computes constants and local rows, for any thread and for every query that is built
 * on the plan, so it looks once for each query.
 */
final class BoundMembership implements ScalarFunction<Boolean> {
  private static final long serialVersionUID = 1L;

  private final SavedKind kind;
  private final DataType[] types;
  private final KeySchema key;
  private final SavedFiles files;
  private final transient @Nullable SparkContext driver;
  private transient @Nullable Opened opened;

  private record Opened(UTF8String path, @Nullable Object query, RowTest test) {}

  BoundMembership(
      SavedKind kind, DataType[] types, KeySchema key, SavedFiles files, SparkContext driver) {
    this.kind = kind;
    this.types = types;
    this.key = key;
    this.files = files;
    this.driver = driver;
  }

  @Override
  public synchronized @Nullable Boolean produceResult(InternalRow arguments) {
    if (arguments.isNullAt(0) || arguments.getUTF8String(0).numBytes() == 0) {
      throw new UsageException("The path that %s was given is null or empty.".formatted(name()));
    }
    UTF8String path = arguments.getUTF8String(0);
    Object query = currentQuery();
    if (opened == null
        || query == null
        || !query.equals(opened.query)
        || !path.equals(opened.path)) {
      opened =
          new Opened(path.copy(), query, new RowTest(files.open(kind, path.toString()), key, 1));
    }
    return opened.test.apply(arguments);
  }

  /** An object that identifies the running query, or null if this thread has none. */
  private @Nullable Object currentQuery() {
    if (driver == null) {
      return "this task";
    }
    // Spark Connect optimizes a query before it gives the query an ID.
    Option<QueryPlanningTracker> optimizing = QueryPlanningTracker$.MODULE$.get();
    return optimizing.isDefined()
        ? optimizing.get()
        : driver.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
  }

  @Override
  public String name() {
    return kind.function();
  }

  @Override
  public String canonicalName() {
    return "io.overlap." + name();
  }

  @Override
  public DataType[] inputTypes() {
    return types.clone();
  }

  @Override
  public DataType resultType() {
    return DataTypes.BooleanType;
  }

  /** Spark must see two calls as one expression, as when a query groups by it. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BoundMembership that
        && kind == that.kind
        && Arrays.equals(types, that.types);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name(), Arrays.hashCode(types));
  }

  @Override
  public String toString() {
    return name();
  }
}

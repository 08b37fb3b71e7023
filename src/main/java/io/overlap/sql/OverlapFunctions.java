package io.overlap.sql;

import io.overlap.model.internal.Sizes;
import io.overlap.sql.functions.MembershipFunction;
import io.overlap.sql.functions.SavedKind;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * The SQL functions {@code might_contain} and {@code in_bitmap}, for the setting {@code
 * spark.sql.catalog.overlap}. Its option {@code maxSize} limits the memory that one file may take.
 */
public final class OverlapFunctions implements FunctionCatalog {
  private String name = "overlap";
  private @Nullable Long maxBytes;

  /** Spark calls this. */
  public OverlapFunctions() {}

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    maxBytes = options.containsKey("maxSize") ? Sizes.parse(options.get("maxSize")) : null;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Identifier[] listFunctions(String[] namespace) throws NoSuchNamespaceException {
    if (namespace.length > 0) {
      throw new NoSuchNamespaceException(namespace);
    }
    return Stream.of(SavedKind.values())
        .map(kind -> Identifier.of(namespace, kind.function()))
        .toArray(Identifier[]::new);
  }

  @Override
  public UnboundFunction loadFunction(Identifier function) throws NoSuchFunctionException {
    for (SavedKind kind : SavedKind.values()) {
      if (function.namespace().length == 0 && kind.function().equalsIgnoreCase(function.name())) {
        return new MembershipFunction(kind, maxBytes);
      }
    }
    throw new NoSuchFunctionException(function);
  }
}

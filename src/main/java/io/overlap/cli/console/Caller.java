package io.overlap.cli.console;

import io.overlap.api.DatasetResult;
import io.overlap.model.Input;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A program that runs a command on its own session. It may give Datasets as inputs, and it takes as
 * a value the result that would have been printed.
 */
public final class Caller {
  private final SparkSession session;
  private final Map<String, Input> datasets;
  private @Nullable DatasetResult result;
  private List<String> values = List.of();

  /** {@code datasets} has each Dataset under the argument that stands for it. */
  public Caller(SparkSession session, Map<String, Input> datasets) {
    this.session = session;
    this.datasets = datasets;
  }

  SparkSession session() {
    return session;
  }

  Optional<Input> dataset(String argument) {
    return Optional.ofNullable(datasets.get(argument));
  }

  public void take(DatasetResult computed) {
    result = computed;
  }

  /** Takes the answer to {@code --value}. */
  public void take(List<String> kept) {
    values = kept;
  }

  public @Nullable DatasetResult result() {
    return result;
  }

  public List<String> values() {
    return values;
  }
}

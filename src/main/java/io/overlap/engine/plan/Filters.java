package io.overlap.engine.plan;

import io.overlap.engine.Side;
import io.overlap.engine.bloom.Approximation;
import io.overlap.engine.bloom.SavedShards;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import java.util.List;
import java.util.Optional;

/** Bloom filters that stand in for the other sides of an intersect or subtract. */
public sealed interface Filters {
  /** The size of them all. It may read a sample. */
  long estimateBytes(Run run);

  /** The step that {@link #prepare} takes. */
  String step();

  /** Builds or loads them. This runs Spark jobs. */
  List<Approximation.Built> prepare(Run run);

  /** The real members of a saved filter, against which every key that passes is checked. */
  default Optional<Side> members() {
    return Optional.empty();
  }

  /** Filters that the job builds of {@code others}. */
  static Filters of(Selection selection, List<Side> others, Approximation approximation) {
    return new ToBuild(
        selection.kind() == Selection.Kind.SUBTRACT ? List.of(Side.concat(others)) : others,
        approximation);
  }

  /** One filter of each of {@code sides}. */
  record ToBuild(List<Side> sides, Approximation approximation) implements Filters {
    @Override
    public long estimateBytes(Run run) {
      return sides.stream().mapToLong(side -> approximation.estimateBytes(run, side)).sum();
    }

    @Override
    public String step() {
      return "Build %s of the other inputs"
          .formatted(Printable.counted(sides.size(), "Bloom filter"));
    }

    @Override
    public List<Approximation.Built> prepare(Run run) {
      return approximation.build(run, sides);
    }
  }

  /** A filter that was built earlier. */
  record Saved(SavedShards filter, Optional<Side> members) implements Filters {
    @Override
    public long estimateBytes(Run run) {
      return filter.info().bytes();
    }

    @Override
    public String step() {
      return "Load the saved filter";
    }

    @Override
    public List<Approximation.Built> prepare(Run run) {
      return List.of(new Approximation.Built(filter.forProbing(run), filter.info()));
    }
  }
}

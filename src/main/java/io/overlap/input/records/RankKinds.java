package io.overlap.input.records;

import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import io.overlap.spark.task.PartitionAccumulator;
import java.io.Serializable;
import java.util.Map;

/**
 * Finds out whether a value of {@code --order-by} is of one kind in all rows of a job's inputs. It
 * holds one example of each kind that a task has met.
 */
public final class RankKinds implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Kind[] KINDS = Kind.values();

  // Indexed by value and kind, in place of a partition number.
  private final PartitionAccumulator<String> examples;

  /** Values of two kinds have no order. */
  enum Kind {
    NUMBER("the number"),
    TIME("the date or time"),
    TIME_OF_DAY("the time of day"),
    BOOLEAN("the boolean"),
    BINARY("the binary value");

    private final String words;

    Kind(String words) {
      this.words = words;
    }
  }

  public RankKinds(Run run) {
    examples = run.newAccumulator();
  }

  /** Called by a task that has met a new kind of the value at {@code index}. */
  @SuppressWarnings("EnumOrdinal") // The examples never outlive the job.
  void record(int index, Kind kind, String example, String input) {
    examples.record(
        index * KINDS.length + kind.ordinal(),
        "%s %s in %s".formatted(kind.words, Printable.excerpt(example), input));
    check();
  }

  /** Throws if a value was of two kinds: on the driver in any tasks, and in a task in that one. */
  public void check() {
    Map<Integer, String> found = examples.byPartition();
    for (int one : found.keySet()) {
      for (int other = one + 1; other % KINDS.length > 0; other++) {
        if (found.containsKey(other)) {
          throw new UsageException(
              ("--order-by cannot compare %s with %s. Convert all values to one type in SQL, as in"
                      + " --order-by 'coalesce(timestamp_seconds(try_cast(COL as bigint)),"
                      + " try_cast(COL as timestamp))'.")
                  .formatted(found.get(one), found.get(other)));
        }
      }
    }
  }
}

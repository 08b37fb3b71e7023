package io.overlap.api;

import io.overlap.job.diff.DiffJob;
import io.overlap.job.history.ForgetJob;
import io.overlap.job.history.UnseenJob;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.sets.CountJob;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.CompareOptions;
import io.overlap.model.CountOptions;
import io.overlap.model.CountRange;
import io.overlap.model.DedupeOptions;
import io.overlap.model.DiffOptions;
import io.overlap.model.FilterOptions;
import io.overlap.model.Input;
import io.overlap.model.KeptRow;
import io.overlap.model.Occurrences;
import io.overlap.model.Options;
import io.overlap.model.Output;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.spark.LazySession;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/**
 * The set operations. Each method here only describes one; no Spark job runs until its result is
 * asked for. Immutable. Overlap never changes or stops the session that it is given.
 */
public final class Overlap {
  private final LazySession engine;
  private final Options options;

  private Overlap(LazySession engine, Options options) {
    this.engine = engine;
    this.options = options;
  }

  /** Runs operations on {@code session}, with {@link Options#defaults}. */
  public static Overlap on(SparkSession session) {
    return new Overlap(LazySession.of(session), Options.defaults());
  }

  /**
   * Asks for a session only when an operation needs one, and again for each operation. Until then
   * the {@code spark.hadoop.*} settings of {@code conf} serve to reach files.
   */
  public static Overlap onDemand(SparkConf conf, Supplier<SparkSession> session) {
    return new Overlap(LazySession.onDemand(conf, session), Options.defaults());
  }

  /**
   * A Dataset as an input, which messages and reports call {@code name}. It is computed once for
   * each operation, so the answer is exact even if the Dataset is not deterministic.
   */
  public static Input input(String name, Dataset<?> dataset) {
    return Input.attached(name, dataset);
  }

  /** A copy whose operations run with {@code chosen}. */
  public Overlap with(Options chosen) {
    return new Overlap(engine, chosen);
  }

  /** The distinct keys that are in every one of 2 to 32 inputs. */
  public SetOperation intersect(List<Input> inputs) {
    Request request = requestOfSides("intersect", inputs);
    return new SetOperation(request, Selection.intersect(inputs.size()));
  }

  /** The distinct keys that are in every one of 2 to 32 inputs. */
  public SetOperation intersect(Input... inputs) {
    return intersect(List.of(inputs));
  }

  /** The distinct keys of the first of 2 to 32 inputs that are in no other. */
  public SetOperation subtract(List<Input> inputs) {
    return new SetOperation(requestOfSides("subtract", inputs), Selection.subtract());
  }

  /** The distinct keys of the first of 2 to 32 inputs that are in no other. */
  public SetOperation subtract(Input... inputs) {
    return subtract(List.of(inputs));
  }

  /** The distinct keys of one or more inputs. */
  public SetOperation union(List<Input> inputs) {
    return new SetOperation(request("union", inputs), Selection.union());
  }

  /** The distinct keys of one or more inputs. */
  public SetOperation union(Input... inputs) {
    return union(List.of(inputs));
  }

  /** The distinct keys that occur so many {@code times} over one or more inputs together. */
  public SetOperation occurs(Occurrences times, List<Input> inputs) {
    return occurs(times.range(), inputs);
  }

  /**
   * The distinct keys whose count, over one or more inputs together, is in the range {@code times}.
   */
  public SetOperation occurs(CountRange times, List<Input> inputs) {
    return new SetOperation(
        request("occurs", inputs), Selection.occurs(times.least(), times.most()));
  }

  /** The distinct keys that occur so many {@code times} over one or more inputs together. */
  public SetOperation occurs(Occurrences times, Input... inputs) {
    return occurs(times, List.of(inputs));
  }

  /**
   * Distinct keys of one or more inputs, each with the number of its rows in a last column, {@code
   * count}.
   */
  public SetOperation count(CountOptions kept, List<Input> inputs) {
    return new SetOperation(new CountJob(request("count", inputs), kept));
  }

  /**
   * Every distinct key of one or more inputs, with the number of its rows in a last column, {@code
   * count}.
   */
  public SetOperation count(Input... inputs) {
    return count(CountOptions.defaults(), List.of(inputs));
  }

  /**
   * One whole row for each key of one or more inputs with the same columns, and every row whose key
   * is missing.
   */
  public RowsOperation dedupe(DedupeOptions choice, List<Input> inputs) {
    return RowsOperation.ofDedupe(request("dedupe", inputs), choice);
  }

  /**
   * Each key's first or last row in the order of the inputs, and every row whose key is missing.
   */
  public RowsOperation dedupe(KeptRow kept, List<Input> inputs) {
    return dedupe(DedupeOptions.keeping(kept), inputs);
  }

  /** Each key's first row in the order of the inputs, and every row whose key is missing. */
  public RowsOperation dedupe(Input... inputs) {
    return dedupe(KeptRow.FIRST, List.of(inputs));
  }

  /**
   * The rows in which two tables differ, with a first column {@code change}. Rows are paired by the
   * inputs' key, if they name one. The figures are in {@link Report#diff}.
   */
  public SetOperation diff(Input old, Input next, DiffOptions compared) {
    return new SetOperation(new DiffJob(request("diff", List.of(old, next)), compared));
  }

  /**
   * The rows in which two tables differ, by an exact comparison of all columns but the {@code
   * ignoredColumns}.
   */
  public SetOperation diff(Input old, Input next, String... ignoredColumns) {
    return diff(old, next, DiffOptions.defaults().withIgnored(List.of(ignoredColumns)));
  }

  /**
   * The distinct keys of {@code input} that no other batch in the folder {@code history} holds.
   * Each run, even of {@link SetOperation#count}, also publishes them there as {@code batch}.
   * Running it again gives the same keys. To replace the batch by other keys, write to an output
   * {@link Output#withOverwrite}.
   */
  public SetOperation unseen(Input input, String history, String batch) {
    return new SetOperation(new UnseenJob(request("unseen", List.of(input)), history, batch));
  }

  /**
   * The removal of the keys of {@code input} from every batch that {@link #unseen} has published in
   * the folder {@code history}. The input's key takes the form that the history records.
   */
  public ForgetOperation forget(Input input, String history) {
    return new ForgetOperation(new ForgetJob(request("forget", List.of(input)), history));
  }

  /** How 2 to 32 inputs relate: the exact size of every Venn region, from one shuffle. */
  public CompareOperation compare(List<Input> inputs) {
    return new CompareOperation(requestOfSides("compare", inputs), CompareOptions.defaults());
  }

  /** How 2 to 32 inputs relate: the exact size of every Venn region, from one shuffle. */
  public CompareOperation compare(Input... inputs) {
    return compare(List.of(inputs));
  }

  /** A Bloom filter of the keys of {@code members}, to be saved. */
  public FilterBuild buildFilter(Input members, FilterOptions filter) {
    return new FilterBuild(request("bloom build", List.of(members)), filter);
  }

  /** The Bloom filter that is saved at {@code location}. */
  public FilterHandle filter(String location) {
    return new FilterHandle(this, location);
  }

  /** The integer set that is saved, or is to be built, at {@code location}. */
  public BitmapHandle bitmap(String location) {
    return new BitmapHandle(this, location);
  }

  LazySession engine() {
    return engine;
  }

  Options options() {
    return options;
  }

  /** A request over one or more inputs. */
  Request request(String operation, List<Input> inputs) {
    if (inputs.isEmpty()) {
      throw new UsageException(operation + " needs at least one input.");
    }
    return new Request(engine, operation, inputs, options);
  }

  /** A request over inputs that each take a bit of a key's state. */
  Request requestOfSides(String operation, List<Input> inputs) {
    if (inputs.size() < 2 || inputs.size() > Selection.MAX_SIDES) {
      throw new UsageException(
          "%s takes 2 to %d inputs, not %d. A folder or a quoted glob counts as one."
              .formatted(operation, Selection.MAX_SIDES, inputs.size()));
    }
    return request(operation, inputs);
  }
}

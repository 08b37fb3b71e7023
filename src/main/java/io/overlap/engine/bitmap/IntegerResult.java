package io.overlap.engine.bitmap;

import io.overlap.engine.Result;
import io.overlap.kernel.integers.DecimalKeys;
import io.overlap.kernel.integers.ValueBlockWriter;
import io.overlap.kernel.integers.ValueBlocks;
import io.overlap.kernel.integers.ValueChunk;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.Decimals;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.Packing;
import io.overlap.spark.task.Tasks;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** A result of distinct integers, which become text only if text is asked for. */
public final class IntegerResult implements Result {
  private final JavaRDD<ValueChunk> values;
  private final States states;

  /** Whether each key has a state that its consumer needs. */
  enum States {
    NEEDED,
    UNDEFINED
  }

  IntegerResult(JavaRDD<ValueChunk> values, States states) {
    this.values = values;
    this.states = states;
  }

  /** The result of any method over inputs whose keys are integers. */
  public static IntegerResult of(Result result) {
    return result instanceof IntegerResult integers
        ? integers
        : new IntegerResult(
            result.keys().map(keys -> ValueChunk.of(parse(keys))), States.UNDEFINED);
  }

  /** The values, whose chunks are reused. */
  public JavaRDD<ValueChunk> values() {
    return values;
  }

  @Override
  public JavaRDD<KeyBatch> keys() {
    return values.mapPartitions(chunks -> Tasks.iterate(new Spelling(chunks)));
  }

  @Override
  public long count() {
    return values.map(chunk -> (long) chunk.count()).fold(0L, Long::sum);
  }

  /** Whether the keys' states matter, which sorting them as values would lose. */
  public boolean needsStates() {
    return states == States.NEEDED;
  }

  /** This result with its values sorted, and without their states. This runs Spark jobs. */
  public IntegerResult sorted(Run run, ValueSort.Order order) {
    return new IntegerResult(ValueSort.sort(run, this, order), States.UNDEFINED);
  }

  /**
   * The values as blocks, without their states. A container that is held as bits is packed as bits.
   */
  public JavaRDD<Block> pack(Run run) {
    return Packing.packValues(
        run, values, (bufferBytes, out) -> new ValueBlockWriter(0, 1, key -> 0, bufferBytes, out));
  }

  /** Undoes {@link #pack}. */
  public static IntegerResult unpack(JavaRDD<Block> packed) {
    return new IntegerResult(
        packed.mapPartitions(blocks -> Tasks.map(blocks, new ValueBlocks()::chunk)),
        States.UNDEFINED);
  }

  static ValueBatch parse(KeyBatch keys) {
    var batch = new ValueBatch();
    for (int i = 0; i < keys.size(); i++) {
      if (Decimals.parse(keys.bytes(), keys.offset(i), keys.length(i), batch.values(), i)
          != Decimals.Outcome.INTEGER) {
        throw new IllegalStateException("A key of an integer input is not an integer.");
      }
    }
    batch.setSize(keys.size());
    return batch;
  }

  private static final class Spelling implements Tasks.Producer<KeyBatch> {
    private final Iterator<ValueChunk> chunks;
    private final DecimalKeys decimals = new DecimalKeys();
    private @Nullable ValueChunk chunk;

    Spelling(Iterator<ValueChunk> chunks) {
      this.chunks = chunks;
    }

    @Override
    public @Nullable KeyBatch next() {
      while (true) {
        ValueBatch batch = chunk == null ? null : chunk.nextBatch();
        if (batch != null) {
          return decimals.of(batch);
        }
        if (!chunks.hasNext()) {
          return null;
        }
        chunk = chunks.next();
      }
    }
  }
}

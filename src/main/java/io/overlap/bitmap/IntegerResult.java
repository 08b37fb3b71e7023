package io.overlap.bitmap;

import io.overlap.kernel.DecimalKeys;
import io.overlap.kernel.Decimals;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.ValueBatch;
import io.overlap.kernel.ValueChunk;
import io.overlap.model.RoaringFormat;
import io.overlap.model.internal.KeySchema;
import io.overlap.output.Encoded;
import io.overlap.output.Result;
import io.overlap.spark.Run;
import io.overlap.spark.Tasks;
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
        : new IntegerResult(result.keys().map(IntegerResult::parse), States.UNDEFINED);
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

  @Override
  public Result sorted(Run run, KeySchema key) {
    return states == States.NEEDED
        ? Result.super.sorted(run, key)
        : new IntegerResult(ValueSort.sort(run, values, ValueSort.Order.SIGNED), states);
  }

  /** Computes the result, as the bytes of one portable Roaring file. */
  public Encoded toRoaring(Run run, RoaringFormat format) {
    return RoaringFile.encode(run, values, format);
  }

  private static ValueChunk parse(KeyBatch keys) {
    var batch = new ValueBatch();
    for (int i = 0; i < keys.size(); i++) {
      if (Decimals.parse(keys.bytes(), keys.offset(i), keys.length(i), batch.values(), i)
          != Decimals.Outcome.INTEGER) {
        throw new IllegalStateException("A key of an integer input is not an integer.");
      }
    }
    batch.setSize(keys.size());
    return ValueChunk.of(batch);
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

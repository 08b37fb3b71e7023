package io.overlap.kernel.integers;

import static io.overlap.kernel.roaring.RoaringContainer.LOW_BITS;
import static io.overlap.kernel.roaring.RoaringContainer.WORDS;

import io.overlap.kernel.keys.BitArrays;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.kernel.keys.ValueSink;
import org.jspecify.annotations.Nullable;

/** The values of one container, as bits. The object is reused for each container. */
public final class ContainerBits implements ValueChunk {
  private final long[] words = new long[WORDS];
  private final ValueBatch batch = new ValueBatch();
  private @Nullable BitPlanes states;
  private long key;
  private int nextWord;

  /** Loads a copy of the container with {@code newKey}. */
  public ContainerBits set(long newKey, long[] newWords) {
    System.arraycopy(newWords, 0, words, 0, WORDS);
    return restart(newKey, null);
  }

  /**
   * Loads the values of container {@code newKey} that the selection keeps, from its cell's planes.
   */
  public ContainerBits select(long newKey, BitPlanes planes) {
    planes.select(ValueCells.indexOfContainer(newKey) * WORDS, words);
    return restart(newKey, planes.reportsStates() ? planes : null);
  }

  @Override
  public int count() {
    return BitArrays.count(words, 0, WORDS);
  }

  @Override
  public @Nullable ValueBatch nextBatch() {
    long[] values = batch.values();
    int size = 0;
    // Copies only as many words as would fit with every bit set, until the batch is over half full.
    while (nextWord < WORDS && size <= ValueBatch.CAPACITY / 2) {
      int end = Math.min(WORDS, nextWord + (ValueBatch.CAPACITY - size) / Long.SIZE);
      size = BitArrays.copyValues(words, nextWord, end, key << LOW_BITS, values, size);
      nextWord = end;
    }
    for (int i = 0; states != null && i < size; i++) {
      batch.states()[i] = states.stateAt(ValueCells.offsetOf(values[i]));
    }
    batch.setSize(size);
    return size == 0 ? null : batch;
  }

  @Override
  public void writeTo(ValueSink sink) {
    sink.addContainer(key, words);
  }

  private ContainerBits restart(long newKey, @Nullable BitPlanes newStates) {
    key = newKey;
    states = newStates;
    nextWord = 0;
    return this;
  }
}

package io.overlap.kernel.keys;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collects keys that come in order into batches, and merges the states of equal ones. */
public final class SortedBatch {
  private final Selection selection;
  private final KeyBatch keys = new KeyBatch();

  public SortedBatch(Selection selection) {
    this.selection = selection;
  }

  /** False if the key belongs in the next batch. */
  public boolean offer(byte[] bytes, int offset, int length, int state) {
    int last = keys.size() - 1;
    if (last >= 0
        && keys.length(last) == length
        && Arrays.equals(
            keys.bytes(),
            keys.offset(last),
            keys.offset(last) + length,
            bytes,
            offset,
            offset + length)) {
      keys.setState(last, selection.merge(keys.state(last), state));
      return true;
    }
    if (keys.isFull()) {
      return false;
    }
    keys.addCopy(bytes, offset, length);
    keys.setState(last + 1, state);
    return true;
  }

  /** The keys that {@code source} offers next, or null if it offers none. */
  public @Nullable KeyBatch fill(Consumer<SortedBatch> source) {
    keys.clear();
    source.accept(this);
    return keys.size() == 0 ? null : keys;
  }
}

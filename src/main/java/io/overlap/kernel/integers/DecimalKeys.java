package io.overlap.kernel.integers;

import io.overlap.kernel.keys.Decimals;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.ValueBatch;

/** Turns batches of values into batches of their shortest decimals, with the same states. */
public final class DecimalKeys {
  private final byte[] text = new byte[ValueBatch.CAPACITY * Decimals.MAX_BYTES + Long.BYTES];
  private final KeyBatch keys = new KeyBatch();

  /** The keys, which are valid until the next call. */
  public KeyBatch of(ValueBatch values) {
    keys.borrow(text);
    int start = 0;
    for (int i = 0; i < values.size(); i++) {
      int end = Decimals.format(values.values()[i], text, start);
      keys.addSlice(start, end - start);
      keys.setState(i, values.states()[i]);
      start = end;
    }
    return keys;
  }
}

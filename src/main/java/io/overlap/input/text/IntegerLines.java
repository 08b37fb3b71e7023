package io.overlap.input.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.files.BatchReader;
import io.overlap.kernel.keys.Decimals;
import io.overlap.kernel.keys.Decimals.Outcome;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.model.internal.Printable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Parses lines as signed 64-bit decimals. */
record IntegerLines(LineReader reader, ValueBatch batch)
    implements BatchReader.Forwarding<ValueBatch> {

  @Override
  public @Nullable ValueBatch next() throws IOException {
    KeyBatch lines = reader.next();
    if (lines == null) {
      return null;
    }
    byte[] bytes = lines.bytes();
    long[] values = batch.values();
    int size = 0;
    for (int i = 0; i < lines.size(); i++) {
      Outcome outcome = Decimals.parse(bytes, lines.offset(i), lines.length(i), values, size);
      if (outcome == Outcome.INTEGER) {
        size++;
      } else {
        leaveOut(lines, i, outcome);
      }
    }
    batch.setSize(size);
    return batch;
  }

  private void leaveOut(KeyBatch lines, int line, Outcome outcome) {
    if (outcome == Outcome.BLANK) {
      counts().missingKeys++;
      return;
    }
    String fault =
        outcome == Outcome.OUT_OF_RANGE
            ? "is outside the signed 64-bit range"
            : "is not an integer";
    reader.reject(
        lines.state(line),
        Printable.excerpt(new String(lines.copyOf(line), UTF_8))
            + " "
            + fault
            + ". Correct it, compare the keys as text with a set command and no --integers");
  }
}

package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.KeyForm;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.util.List;

/**
 * Encodes a single key as the same bytes that a job would produce for it. Missing keys come out
 * empty.
 */
public final class KeyForms {
  private KeyForms() {}

  public static byte[] bytes(KeyForm form, List<String> columns) {
    requireColumns(form, columns.size());
    return KeyParts.join(
        columns.stream().map(column -> part(form, column.getBytes(UTF_8))).toArray(byte[][]::new));
  }

  public static byte[] bytes(KeyForm form, byte[] key) {
    requireColumns(form, 1);
    return part(form, key);
  }

  private static byte[] part(KeyForm form, byte[] text) {
    byte[] part = form.normalize().isEmpty() ? text : new Normalizer(form.normalize()).apply(text);
    return form.integer() ? shortestDecimal(part) : part;
  }

  /**
   * Reads a key of saved integers into {@code value[0]}. False for a key of blanks, which is
   * missing.
   */
  public static boolean parseInteger(byte[] text, int length, long[] value) {
    Decimals.Outcome outcome = Decimals.parse(text, 0, length, value, 0);
    if (outcome != Decimals.Outcome.INTEGER && outcome != Decimals.Outcome.BLANK) {
      throw new UsageException(
          "The saved keys are integers, and %s is not a signed 64-bit decimal."
              .formatted(Printable.excerpt(new String(text, 0, length, UTF_8))));
    }
    return outcome == Decimals.Outcome.INTEGER;
  }

  /** The key of saved integers that {@code text} stands for. */
  public static byte[] shortestDecimal(byte[] text) {
    long[] value = new long[1];
    return parseInteger(text, text.length, value)
        ? Long.toString(value[0]).getBytes(UTF_8)
        : new byte[0];
  }

  private static void requireColumns(KeyForm form, int columns) {
    if (columns != form.columns()) {
      throw new UsageException(
          "A key of the filter has %s column(s), but this key has %s."
              .formatted(form.columns(), columns));
    }
  }
}

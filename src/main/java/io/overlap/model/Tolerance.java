package io.overlap.model;

import io.overlap.model.internal.Printable;
import java.io.Serializable;
import java.math.BigDecimal;

/** By how much two numbers may differ and still be equal. The arithmetic is exact. Immutable. */
public final class Tolerance implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_SCALE = 400;

  private final BigDecimal amount;
  private final boolean isPercent;

  private Tolerance(BigDecimal amount, boolean isPercent) {
    if (amount.signum() < 0 || Math.abs((long) amount.scale()) > MAX_SCALE) {
      throw invalid(amount + (isPercent ? "%" : ""));
    }
    this.amount = amount;
    this.isPercent = isPercent;
  }

  /** A difference of at most {@code amount}. */
  public static Tolerance absolute(BigDecimal amount) {
    return new Tolerance(amount, false);
  }

  /** A difference of at most {@code percent} percent of the larger of the two magnitudes. */
  public static Tolerance percent(BigDecimal percent) {
    return new Tolerance(percent, true);
  }

  /** From text such as {@code 0.01}, {@code 1e-9} or {@code 0.5%}. */
  public static Tolerance parse(String text) {
    String number = text.strip();
    try {
      return number.endsWith("%")
          ? percent(new BigDecimal(number.substring(0, number.length() - 1).strip()))
          : absolute(new BigDecimal(number));
    } catch (NumberFormatException notANumber) {
      throw invalid(text);
    }
  }

  /** Whether the two numbers count as equal. */
  public boolean allows(BigDecimal one, BigDecimal other) {
    BigDecimal most =
        isPercent ? one.abs().max(other.abs()).multiply(amount).movePointLeft(2) : amount;
    return one.subtract(other).abs().compareTo(most) <= 0;
  }

  /** The text that {@link #parse} reads. */
  @Override
  public String toString() {
    return amount.toPlainString() + (isPercent ? "%" : "");
  }

  private static UsageException invalid(String text) {
    return new UsageException(
        "--tolerance takes a number from 0 up, as in 0.01, 0.5%% or price=0.01, and not %s."
            .formatted(Printable.excerpt(text)));
  }
}

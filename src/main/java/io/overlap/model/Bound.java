package io.overlap.model;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A limit on a result's size: a count, or a percentage of the first input's rows. */
public final class Bound {
  private static final Pattern FORM = Pattern.compile("(\\d+)|(\\d*\\.?\\d+) ?%");

  private final BigDecimal amount;
  private final boolean isPercentage;

  private Bound(BigDecimal amount, boolean isPercentage) {
    this.amount = amount;
    this.isPercentage = isPercentage;
  }

  /**
   * The bound that a count such as {@code 1000} or a percentage such as {@code 2.5%} stands for.
   */
  public static Bound parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()) {
      throw new UsageException(
          "'" + text + "' is neither a count, such as 1000, nor a percentage, such as 2.5%.");
    }
    boolean isPercentage = form.group(1) == null;
    return new Bound(new BigDecimal(form.group(isPercentage ? 2 : 1)), isPercentage);
  }

  /** Internal: the limit as an exact number of results, which need not be whole. */
  public BigDecimal limit(long firstInputRows) {
    return isPercentage
        ? amount.multiply(BigDecimal.valueOf(firstInputRows)).movePointLeft(2)
        : amount;
  }

  /** Internal: whether the limit depends on the first input's rows. */
  public boolean isPercentage() {
    return isPercentage;
  }

  /** The bound as {@link #parse} takes it. */
  @Override
  public String toString() {
    return amount.toPlainString() + (isPercentage ? "%" : "");
  }
}

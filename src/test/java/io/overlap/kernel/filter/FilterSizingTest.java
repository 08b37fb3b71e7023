package io.overlap.kernel.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import io.overlap.model.UsageException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterSizingTest {
  private static final long KEYS = 1_000_000;
  private static final FilterOptions DEFAULTS = FilterOptions.defaults();

  @ParameterizedTest
  @CsvSource({
    "4, 3, 0.147",
    "6, 4, 0.0561",
    "8, 6, 0.0216",
    "10, 7, 0.00819",
    "12, 8, 0.00314",
    "16, 11, 0.000459",
    "20, 14, 0.0000671"
  })
  void matchesTheClassicTableOfFanAndOthers(int bitsPerKey, int hashes, double rate) {
    FilterShape shape = FilterSizing.shape(DEFAULTS.withBits(bitsPerKey * KEYS), KEYS);
    assertThat(shape.kind()).isEqualTo(FilterKind.CLASSIC);
    assertThat(shape.hashes()).isEqualTo(hashes);
    assertThat(FilterSizing.rate(shape, KEYS)).isCloseTo(rate, withinPercentage(0.3));
  }

  @ParameterizedTest
  @CsvSource({
    "0.1, 6.0, 4.8, BLOCKED",
    "0.01, 10.5, 9.6, BLOCKED",
    "0.001, 16.9, 14.4, BLOCKED",
    "0.0001, 26.4, 19.2, CLASSIC"
  })
  void matchesParquetsBitsPerKey(double fpp, double blocked, double classic, FilterKind chosen) {
    FilterOptions options = DEFAULTS.withFpp(fpp);
    assertThat(bitsPerKey(options.withKind(FilterKind.BLOCKED))).isCloseTo(blocked, within(0.07));
    assertThat(bitsPerKey(options.withKind(FilterKind.CLASSIC))).isCloseTo(classic, within(0.07));
    assertThat(FilterSizing.shape(options, KEYS).kind()).isEqualTo(chosen);
  }

  private static double bitsPerKey(FilterOptions options) {
    return (double) FilterSizing.shape(options, KEYS).cells() / KEYS;
  }

  @Test
  void aGivenSizeIsNotExceeded() {
    for (FilterKind kind : FilterKind.values()) {
      FilterOptions options = DEFAULTS.withKind(kind).withSizeBytes(1_000_003);
      assertThat(FilterSizing.shape(options, KEYS).bytes()).isBetween(999_968L, 1_000_003L);
    }
  }

  @Test
  void aTrillionKeysAtOneInAMillionAreSizedAndThenRefused() {
    FilterOptions options = DEFAULTS.withFpp(1e-6);
    long keys = 1_000_000_000_000L;
    FilterShape shape = FilterSizing.shape(options, keys);
    assertThat(FilterSizing.rate(shape, keys)).isLessThanOrEqualTo(1e-6);
    assertThatThrownBy(() -> FilterSizing.requireWithinLimit(shape, options, keys))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("3.3 TiB", "--max-filter-size", "--fpp", "exact method");
  }

  @Test
  void aRateBelowTheChanceOfEqualHashesIsRefused() {
    assertThatThrownBy(() -> FilterSizing.shape(DEFAULTS.withFpp(1e-15), 1_000_000_000))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("64-bit hash");
  }
}

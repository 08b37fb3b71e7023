package io.overlap.cli.options;

import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import io.overlap.model.UsageException;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** The flags that lay out a new Bloom filter. */
public final class FilterSizeOptions {
  @Option(
      names = "--fpp",
      paramLabel = "P",
      converter = RateConverter.class,
      description = "The share of non-members that may pass the filter. Default: 0.01.")
  @Nullable Double fpp;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description = "blocked, classic or counting. Default: blocked, unless it is much larger.")
  @Nullable FilterKind kind;

  @Option(
      names = "--expected-keys",
      paramLabel = "N",
      converter = CountConverter.class,
      description =
          "The distinct keys to make room for, as 5000, 20m or 1e9. A job estimates them.")
  @Nullable Long expectedKeys;

  @Option(
      names = "--bits",
      paramLabel = "M",
      converter = CountConverter.class,
      description = "The filter's bits or counters, in place of --fpp.")
  @Nullable Long bits;

  @Option(
      names = "--filter-size",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description = "The filter's size, in place of --fpp.")
  @Nullable Long sizeBytes;

  @Option(
      names = "--hashes",
      paramLabel = "K",
      description = "Hashes per key. Default: the optimum.")
  @Nullable Integer hashes;

  @Option(names = "--seed", paramLabel = "S", description = "The seed of the hash. Default: 0.")
  long seed;

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "The parts that the filter is cut into. Default: as memory requires.")
  @Nullable Integer shards;

  @Option(
      names = "--max-filter-size",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description = "Refuse a larger filter. Default: 64g.")
  long maxBytes = FilterOptions.defaults().maxBytes();

  public FilterOptions options() {
    return new FilterOptions(
        kind, fpp, bits, sizeBytes, hashes, expectedKeys, seed, shards, maxBytes);
  }

  public boolean anyIsGiven() {
    return !options().equals(FilterOptions.defaults());
  }

  /** Reads {@code 0.01}, {@code 1e-2} or {@code 1%}. */
  static final class RateConverter implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      try {
        return text.endsWith("%")
            ? new BigDecimal(text.substring(0, text.length() - 1)).movePointLeft(2).doubleValue()
            : new BigDecimal(text).doubleValue();
      } catch (NumberFormatException mistake) {
        throw new UsageException("'" + text + "' is not a rate such as 0.01 or 1%.", mistake);
      }
    }
  }
}

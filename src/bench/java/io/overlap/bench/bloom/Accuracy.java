package io.overlap.bench.bloom;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import io.overlap.model.FilterPlan;
import io.overlap.store.BloomFilter;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.Collectors;

/** Prints measured beside predicted false-positive rates, as Markdown tables. */
public final class Accuracy {
  private static final int MEMBERS = 1_000_000;
  private static final int NON_MEMBERS = 5_000_000;
  private static final String URL =
      "https://shop.example.com/catalogue/garden/furniture/chairs?sort=price&item=";
  private static final FilterOptions OPTIONS = FilterOptions.defaults().withExpectedKeys(MEMBERS);

  private Accuracy() {}

  public static void main(String[] args) {
    table("Near-identical keys", row -> (URL + row).getBytes(US_ASCII));
    table("Dissimilar keys", Accuracy::randomLetters);
  }

  /** 16 to 40 letters: so many that no two of these keys are expected to be equal. */
  private static byte[] randomLetters(long row) {
    var random = new SplittableRandom(row);
    byte[] key = new byte[random.nextInt(16, 41)];
    random.nextBytes(key);
    for (int i = 0; i < key.length; i++) {
      key[i] = (byte) ('a' + (key[i] & 0xff) % 26);
    }
    return key;
  }

  private static void table(String title, LongFunction<byte[]> keys) {
    System.out.printf(
        Locale.ROOT, "%n%s, %,d members and %,d non-members:%n%n", title, MEMBERS, NON_MEMBERS);
    System.out.println(
        "| Kind | Bits per key | Hashes | Predicted | Overlap | Spark | Guava"
            + " | Textbook | Textbook, predicted |");
    System.out.println("|---|---|---|---|---|---|---|---|---|");
    for (int bitsPerKey : new int[] {4, 6, 8, 10, 12, 16, 20}) {
      // The rate from which Spark and Guava derive this size, and with it the same hashes.
      double peersFpp = Math.exp(-bitsPerKey * Math.log(2) * Math.log(2));
      row(OPTIONS.withBits((long) bitsPerKey * MEMBERS), peersFpp, keys);
    }
    for (double fpp : new double[] {0.1, 0.01, 0.001, 0.0001}) {
      row(OPTIONS.withKind(FilterKind.BLOCKED).withFpp(fpp), fpp, keys);
    }
  }

  private static void row(FilterOptions options, double peersFpp, LongFunction<byte[]> keys) {
    FilterPlan plan = BloomFilter.plan(options);
    List<Contender> contenders =
        List.of(
            Contender.overlap(options),
            Contender.spark(MEMBERS, peersFpp),
            Contender.guava(MEMBERS, peersFpp),
            Contender.textbook(plan.bits()));
    FilterOptions textbook = OPTIONS.withBits(plan.bits()).withHashes(TextbookFilter.HASHES);
    System.out.printf(
        Locale.ROOT,
        "| %s | %.1f | %d | %s | %s | %s |%n",
        plan.kind(),
        (double) plan.bits() / MEMBERS,
        plan.hashes(),
        percent(plan.expectedFpp()),
        contenders.stream().map(c -> percent(measure(c, keys))).collect(Collectors.joining(" | ")),
        percent(BloomFilter.plan(textbook).expectedFpp()));
  }

  private static double measure(Contender filter, LongFunction<byte[]> keys) {
    for (long row = 0; row < MEMBERS; row++) {
      filter.add().accept(keys.apply(row));
    }
    if (countPassing(filter, keys, 0, MEMBERS) != MEMBERS) {
      throw new AssertionError("A member was not found.");
    }
    return (double) countPassing(filter, keys, MEMBERS, NON_MEMBERS) / NON_MEMBERS;
  }

  private static long countPassing(
      Contender filter, LongFunction<byte[]> keys, long firstRow, long rows) {
    long passing = 0;
    for (long row = firstRow; row < firstRow + rows; row++) {
      passing += filter.mightContain().test(keys.apply(row)) ? 1 : 0;
    }
    return passing;
  }

  private static String percent(double rate) {
    return String.format(Locale.ROOT, "%.3g%%", rate * 100);
  }
}

package io.overlap.kernel.keys;

import static io.overlap.model.Normalization.LOWER;
import static io.overlap.model.Normalization.MD5;
import static io.overlap.model.Normalization.NFC;
import static io.overlap.model.Normalization.SHA1;
import static io.overlap.model.Normalization.SHA256;
import static io.overlap.model.Normalization.TRIM;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.overlap.model.Normalization;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A difference in spelling that may be why two inputs share no key, judged by a sample of each.
 *
 * @param cause what differs
 * @param leftSteps the further normalization that the first input needs
 * @param rightSteps the further normalization that the second input needs
 */
public record Mismatch(Cause cause, List<Normalization> leftSteps, List<Normalization> rightSteps) {
  private static final List<List<Normalization>> CLEANINGS =
      List.of(
          List.of(),
          List.of(TRIM),
          List.of(LOWER),
          List.of(NFC),
          List.of(TRIM, LOWER),
          List.of(TRIM, LOWER, NFC));
  private static final Map<Integer, Normalization> DIGESTS = Map.of(32, MD5, 40, SHA1, 64, SHA256);
  private static final Pattern HEX = Pattern.compile("\\s*\\p{XDigit}+\\s*");
  private static final Pattern INTEGER = Pattern.compile("\\s*[+-]?0*\\d{1,18}\\s*");
  private static final Pattern UUID =
      Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");
  private static final Pattern PATH = Pattern.compile("(?s).*/[^/]+");
  private static final double NEARLY_ALL = 0.9;

  /** What differs. */
  public enum Cause {
    /** Blanks, letter case or the composition of accents, as the steps say. */
    SPELLING,
    /** One side holds digests of what the other holds. */
    DIGESTS,
    /** The sides hold digests of two kinds, such as MD5 and SHA-256. No step makes them equal. */
    KINDS_OF_DIGEST,
    /** Leading zeros or signs. */
    NUMERALS,
    /** The dashes in a UUID. */
    DASHES,
    /** What precedes the file name in a path. */
    FOLDERS
  }

  /**
   * Samples of large inputs seldom hold the same key, so where no normalization makes two sampled
   * keys equal, a property that nearly all of one sample has and none of the other counts as well.
   */
  public static Optional<Mismatch> between(List<byte[]> leftKeys, List<byte[]> rightKeys) {
    Sample left = Sample.of(leftKeys.stream());
    Sample right = Sample.of(rightKeys.stream());
    if (leftKeys.isEmpty() || rightKeys.isEmpty() || left.sharesKeyWith(right)) {
      return Optional.empty();
    }
    return CLEANINGS.stream()
        .filter(steps -> left.after(steps).sharesKeyWith(right.after(steps)))
        .findFirst()
        .map(steps -> new Mismatch(Cause.SPELLING, steps, steps))
        .or(() -> rewriting(Cause.DASHES, UUID, Mismatch::undashed, left, right))
        .or(() -> digests(left, right))
        .or(() -> digests(right, left).map(Mismatch::mirrored))
        .or(() -> kindsOfDigest(left, right))
        .or(() -> rewriting(Cause.NUMERALS, INTEGER, Mismatch::shortestDecimal, left, right))
        .or(() -> rewriting(Cause.FOLDERS, PATH, Mismatch::fileName, left, right))
        .or(() -> left.digest().equals(right.digest()) ? traits(left, right) : Optional.empty());
  }

  private static Optional<Mismatch> digests(Sample plain, Sample hashed) {
    Normalization digest = hashed.digest().orElse(null);
    if (digest == null || plain.digest().isPresent()) {
      return Optional.empty();
    }
    List<Normalization> tidying = Stream.of(TRIM, LOWER).filter(hashed::isChangedBy).toList();
    Sample tidy = hashed.after(tidying);
    return CLEANINGS.stream()
        .map(steps -> Stream.concat(steps.stream(), Stream.of(digest)).toList())
        .filter(steps -> plain.after(steps).sharesKeyWith(tidy))
        .findFirst()
        .map(hashing -> new Mismatch(Cause.DIGESTS, hashing, tidying));
  }

  private static Optional<Mismatch> kindsOfDigest(Sample left, Sample right) {
    return left.digest()
        .flatMap(ofLeft -> right.digest().filter(ofRight -> ofRight != ofLeft))
        .map(other -> new Mismatch(Cause.KINDS_OF_DIGEST, List.of(), List.of()));
  }

  private static Optional<Mismatch> rewriting(
      Cause cause, Pattern form, UnaryOperator<String> rewrite, Sample left, Sample right) {
    boolean matchesAfterRewrite =
        left.all(form.asMatchPredicate())
            && right.all(form.asMatchPredicate())
            && left.map(rewrite).sharesKeyWith(right.map(rewrite));
    return matchesAfterRewrite
        ? Optional.of(new Mismatch(cause, List.of(), List.of()))
        : Optional.empty();
  }

  private static Optional<Mismatch> traits(Sample left, Sample right) {
    List<Normalization> steps = new ArrayList<>();
    for (Normalization step : List.of(TRIM, LOWER)) {
      double ofLeft = left.shareChangedBy(step);
      double ofRight = right.shareChangedBy(step);
      boolean comparable = step == TRIM || (left.hasLetters() && right.hasLetters());
      if (comparable && Math.min(ofLeft, ofRight) == 0 && Math.max(ofLeft, ofRight) >= NEARLY_ALL) {
        steps.add(step);
      }
    }
    return steps.isEmpty()
        ? Optional.empty()
        : Optional.of(new Mismatch(Cause.SPELLING, steps, steps));
  }

  private static String shortestDecimal(String integer) {
    return Long.toString(Long.parseLong(integer.strip()));
  }

  private static String undashed(String uuid) {
    return uuid.replace("-", "").toLowerCase(Locale.ROOT);
  }

  private static String fileName(String path) {
    return path.substring(path.lastIndexOf('/'));
  }

  private Mismatch mirrored() {
    return new Mismatch(cause, /* leftSteps= */ rightSteps, /* rightSteps= */ leftSteps);
  }

  /** Keys as strings of one character a byte, which are equal when the bytes are. */
  private record Sample(Set<String> keys) {
    static Sample of(Stream<byte[]> keys) {
      return new Sample(keys.map(key -> new String(key, ISO_8859_1)).collect(Collectors.toSet()));
    }

    Sample map(UnaryOperator<String> change) {
      return new Sample(
          keys.stream().map(change).filter(key -> !key.isEmpty()).collect(Collectors.toSet()));
    }

    /** Normalizes each column of a key, as a reader would. */
    Sample after(List<Normalization> steps) {
      var normalizer = new Normalizer(steps);
      return map(
          key ->
              Arrays.stream(key.split("\0", -1))
                  .map(part -> new String(normalizer.apply(part.getBytes(ISO_8859_1)), ISO_8859_1))
                  .collect(Collectors.joining("\0")));
    }

    boolean sharesKeyWith(Sample other) {
      return !Collections.disjoint(keys, other.keys);
    }

    boolean all(Predicate<String> trait) {
      return keys.stream().allMatch(trait);
    }

    boolean hasLetters() {
      return !all(key -> key.chars().noneMatch(Character::isLetter));
    }

    boolean isChangedBy(Normalization step) {
      return shareChangedBy(step) > 0;
    }

    double shareChangedBy(Normalization step) {
      Set<String> normalized = after(List.of(step)).keys;
      return (double) keys.stream().filter(key -> !normalized.contains(key)).count() / keys.size();
    }

    /**
     * The digest that nearly all keys look like. Not all need to, as a list may have a header line.
     */
    Optional<Normalization> digest() {
      return DIGESTS.entrySet().stream()
          .filter(digest -> hexKeys(digest.getKey()) >= NEARLY_ALL * keys.size())
          .map(Map.Entry::getValue)
          .findAny();
    }

    private long hexKeys(int digits) {
      return keys.stream()
          .filter(key -> key.strip().length() == digits && HEX.matcher(key).matches())
          .count();
    }
  }
}

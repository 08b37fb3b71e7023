package io.overlap.job.sets;

import io.overlap.engine.Heads;
import io.overlap.input.Scan;
import io.overlap.job.lifecycle.InputFindings;
import io.overlap.job.lifecycle.Job;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Mismatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Input;
import io.overlap.model.Normalization;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;

/**
 * Warns of inputs that share no key, and looks at their first keys for a difference in spelling.
 */
public final class SpellingHints {
  private static final int SPLITS = 2;
  private static final int BATCHES_PER_SPLIT = 4;
  private static final int MAX_KEY_BYTES = 512;

  private SpellingHints() {}

  /** Warns if a result of this size shows that nothing matched, and a sample suggests why. */
  public static void warn(Job job, Selection selection, long resultCount) {
    boolean nothingMatched =
        switch (selection.kind()) {
          case INTERSECT -> resultCount == 0;
          case SUBTRACT -> resultCount == InputFindings.keyedRows(job.scans().get(0));
          default -> false;
        };
    warn(job, other -> nothingMatched);
  }

  /** Warns of each later input that shares no key with the first, with the cause if one shows. */
  public static void warn(Job job, IntPredicate sharesNothing) {
    List<Scan> scans = job.scans();
    int[] others =
        IntStream.range(1, scans.size())
            .filter(sharesNothing.and(other -> hasKeys(scans.get(0)) && hasKeys(scans.get(other))))
            .toArray();
    int[] sampled =
        Arrays.stream(others)
            .filter(other -> isWorthSampling(scans.get(0), scans.get(other)))
            .toArray();
    List<byte[]> first = sampled.length == 0 ? List.of() : sample(job, 0);
    List<String> hints =
        Arrays.stream(sampled)
            .mapToObj(
                other ->
                    Mismatch.between(first, sample(job, other))
                        .map(mismatch -> hint(job, other, mismatch)))
            .flatMap(Optional::stream)
            .toList();
    hints.forEach(job.run()::warn);
    if (hints.isEmpty() && others.length > 0) {
      job.run()
          .warn(
              "No key matched between %s and %s. If some should, check that they have one form."
                  .formatted(
                      scans.get(0).source().name(),
                      Arrays.stream(others)
                          .mapToObj(other -> scans.get(other).source().name())
                          .collect(Collectors.joining(" with "))));
    }
  }

  private static boolean hasKeys(Scan scan) {
    return InputFindings.keyedRows(scan) > 0;
  }

  private static boolean isWorthSampling(Scan one, Scan other) {
    return one.source().isRepeatable()
        && other.source().isRepeatable()
        && !(isInteger(one) && isInteger(other));
  }

  private static boolean isInteger(Scan scan) {
    return scan.source().key().isInteger();
  }

  private static List<byte[]> sample(Job job, int input) {
    List<JavaRDD<KeyBatch>> keys = List.of(job.scans().get(input).keysToSample());
    return job
        .run()
        .step("Looking at the keys' spelling", () -> Heads.read(keys, SPLITS, SpellingHints::head))
        .get(0)
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private static List<byte[]> head(Iterator<KeyBatch> batches) {

    List<byte[]> head = new ArrayList<>();
    for (int batch = 0; batch < BATCHES_PER_SPLIT && batches.hasNext(); batch++) {
      KeyBatch keys = batches.next();
      IntStream.range(0, keys.size())
          .filter(i -> keys.length(i) <= MAX_KEY_BYTES)
          .forEach(i -> head.add(keys.copyOf(i)));
    }
    return head;
  }

  private static String hint(Job job, int other, Mismatch mismatch) {
    String left = job.sources().get(0).name();
    String right = job.sources().get(other).name();
    List<Input> inputs = job.request().inputs();
    String normalize = normalizeOptions(inputs.get(0), inputs.get(other), mismatch);
    String finding =
        switch (mismatch.cause()) {
          case SPELLING ->
              "they differ in %s. Try %s.".formatted(traits(mismatch.leftSteps()), normalize);
          case DIGESTS -> "one holds hashes and the other plain keys. Try %s.".formatted(normalize);
          case NUMERALS -> "they spell numbers differently, as 007 and 7. Try --integers.";
          case DASHES ->
              "one writes UUIDs with dashes and the other without. Give both one form with --left-key-expr or --right-key-expr, as in replace(lower(key), '-', '').";
          case FOLDERS ->
              "they name the same files under different folders or schemes. Give both one form"
                  + " with --left-key-expr or --right-key-expr.";
        };
    return "No key matched. A sample of %s and %s suggests that %s".formatted(left, right, finding);
  }

  private static String traits(List<Normalization> steps) {
    return steps.stream()
        .map(
            step ->
                switch (step) {
                  case TRIM -> "blanks";
                  case LOWER -> "letter case";
                  default -> "how accents are composed";
                })
        .collect(Collectors.joining(" and "));
  }

  /** An option replaces the steps that were given, so it must repeat them. */
  private static String normalizeOptions(Input left, Input right, Mismatch mismatch) {
    String ofLeft = steps(left, mismatch.leftSteps());
    String ofRight = steps(right, mismatch.rightSteps());
    if (ofLeft.equals(ofRight)) {
      return "--normalize " + ofLeft;
    }
    return ((ofLeft.isEmpty() ? "" : "--left-normalize " + ofLeft)
            + (ofRight.isEmpty() ? "" : " --right-normalize " + ofRight))
        .strip();
  }

  private static String steps(Input input, List<Normalization> further) {
    return Stream.concat(input.normalization().stream(), further.stream())
        .map(Normalization::toString)
        .collect(Collectors.joining(","));
  }
}

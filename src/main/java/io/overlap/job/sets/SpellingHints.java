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
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
  private static final Set<Normalization> DIGESTS =
      Set.of(Normalization.MD5, Normalization.SHA1, Normalization.SHA256);

  private SpellingHints() {}

  /**
   * Warns if a result of this size shows that nothing matched. Duplicates in the first input, and
   * other inputs that do match, can hide that from a subtraction, so its samples are always looked
   * at.
   */
  public static void warn(Job job, Selection selection, long resultCount) {
    boolean isSubtraction = selection.kind() == Selection.Kind.SUBTRACT;
    if (isSubtraction
        ? resultCount == InputFindings.keyedRows(job.scans().get(0))
        : selection.kind() == Selection.Kind.INTERSECT && resultCount == 0) {
      warn(job, other -> true);
    } else if (isSubtraction) {
      hints(job, laterInputs(job, other -> true))
          .forEach(hint -> job.run().warn("An input may have matched no key. " + hint));
    }
  }

  /** Warns of each later input that shares no key with the first, with the cause if one shows. */
  public static void warn(Job job, IntPredicate sharesNothing) {
    int[] others = laterInputs(job, sharesNothing);
    List<String> hints = hints(job, others);
    hints.forEach(hint -> job.run().warn("No key matched. " + hint));
    if (hints.isEmpty() && others.length > 0) {
      job.run()
          .warn(
              "No key matched between %s and %s. If some should, check that they have one form."
                  .formatted(
                      name(job, 0),
                      Arrays.stream(others)
                          .mapToObj(other -> name(job, other))
                          .collect(Collectors.joining(" with "))));
    }
  }

  /** The indexes of the chosen inputs after the first, if both they and the first have keys. */
  private static int[] laterInputs(Job job, IntPredicate isChosen) {
    List<Scan> scans = job.scans();
    return IntStream.range(1, scans.size())
        .filter(isChosen.and(other -> hasKeys(scans.get(0)) && hasKeys(scans.get(other))))
        .toArray();
  }

  private static List<String> hints(Job job, int[] others) {
    int[] sampled =
        Arrays.stream(others)
            .filter(other -> isWorthSampling(job.scans().get(0), job.scans().get(other)))
            .toArray();
    List<byte[]> first = sampled.length == 0 ? List.of() : sample(job, 0);
    return Arrays.stream(sampled)
        .mapToObj(
            other ->
                Mismatch.between(first, sample(job, other))
                    .map(mismatch -> hint(job, other, mismatch)))
        .flatMap(Optional::stream)
        .toList();
  }

  private static String name(Job job, int input) {
    return job.sources().get(input).name();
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
    String left = name(job, 0);
    String right = name(job, other);
    String byExpression =
        "Give both one form with %s or %s"
            .formatted(flag(job, 0, "key-expr"), flag(job, other, "key-expr"));
    String finding =
        switch (mismatch.cause()) {
          case SPELLING ->
              "they differ in %s. %s"
                  .formatted(traits(mismatch.leftSteps()), advice(job, other, mismatch));
          case DIGESTS -> {
            boolean isLeftPlain = !Collections.disjoint(mismatch.leftSteps(), DIGESTS);
            yield "%s gives hashes and %s plain keys. %s"
                .formatted(
                    isLeftPlain ? right : left,
                    isLeftPlain ? left : right,
                    advice(job, other, mismatch));
          }
          case KINDS_OF_DIGEST ->
              "they give hashes of two kinds, which are never equal. Match the plain keys with one"
                  + " kind at a time, each in a command of its own.";
          case NUMERALS -> "they spell numbers differently, as 007 and 7. Try --integers.";
          case DASHES ->
              "only one writes UUIDs with dashes. %s, as in replace(lower(key), '-', '')."
                  .formatted(byExpression);
          case FOLDERS ->
              "they name the same files under different folders or schemes. %s."
                  .formatted(byExpression);
        };
    return "A sample of %s and %s suggests that %s".formatted(left, right, finding);
  }

  /** The form of an input flag that applies to this input alone. */
  private static String flag(Job job, int input, String name) {
    String side = input == 0 ? "left" : "right";
    return "--%s-%s".formatted(job.scans().size() == 2 ? side : "input" + (input + 1), name);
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

  /** A flag replaces the steps that were given, so the advice repeats them. */
  private static String advice(Job job, int other, Mismatch mismatch) {
    List<Input> inputs = job.request().inputs();
    String ofLeft = steps(inputs.get(0), mismatch.leftSteps());
    String ofRight = steps(inputs.get(other), mismatch.rightSteps());
    boolean haveSameSteps = inputs.stream().map(Input::normalization).distinct().count() == 1;
    String replacing =
        inputs.get(0).normalization().isEmpty() && inputs.get(other).normalization().isEmpty()
            ? ""
            : " That replaces the options that normalize these inputs now.";
    if (ofLeft.equals(ofRight) && haveSameSteps) {
      return "Try --normalize %s.%s".formatted(ofLeft, replacing);
    }
    String flags =
        (ofLeft.isEmpty() ? "" : " %s %s".formatted(flag(job, 0, "normalize"), ofLeft))
            + (ofRight.isEmpty() ? "" : " %s %s".formatted(flag(job, other, "normalize"), ofRight));
    return inputs.size() == 2 || mismatch.leftSteps().isEmpty()
        ? "Try%s.%s".formatted(flags, replacing)
        : "Try%s.%s Any other input in the form of %s needs its steps too."
            .formatted(flags, replacing, name(job, 0));
  }

  private static String steps(Input input, List<Normalization> further) {
    return Stream.concat(input.normalization().stream(), further.stream())
        .map(Normalization::toString)
        .collect(Collectors.joining(","));
  }
}

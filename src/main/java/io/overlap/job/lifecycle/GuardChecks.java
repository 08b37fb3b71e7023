package io.overlap.job.lifecycle;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.input.Source;
import io.overlap.input.files.InputFiles;
import io.overlap.input.files.Listing;
import io.overlap.model.Bound;
import io.overlap.model.GuardException;
import io.overlap.model.Guards;
import io.overlap.model.Report.InputFigures;
import io.overlap.model.Report.ResultFigures;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** Holds a job to its {@link Guards}. */
final class GuardChecks {
  private GuardChecks() {}

  static void beforeReading(Guards guards, Listing listing, List<Source> sources)
      throws IOException {
    for (Source source : sources) {
      Optional<InputFiles> files = source.files();
      if (guards.requiresSuccess() && files.isPresent()) {
        List<Path> unmarked = files.get().foldersWithoutSuccess(listing);
        if (!unmarked.isEmpty()) {
          throw tripped(
              "--require-success",
              Storage.display(unmarked.get(0)) + " has no _SUCCESS, so it may be incomplete");
        }
      }
    }
  }

  static void onInputs(Guards guards, List<InputFigures> inputs) {
    for (InputFigures input : inputs) {
      long keyed = InputFindings.keyedRows(input);
      if (keyed < guards.minInputRows()) {
        throw tripped(
            "--min-input-rows " + guards.minInputRows(),
            input.name() + " has " + counted(keyed, "row") + " with a key");
      }
    }
  }

  static void onResult(Guards guards, ResultFigures result, long firstInputRows) {
    var count = BigDecimal.valueOf(result.count());
    Optional<Bound> least = guards.minResult();
    if (least.isPresent() && count.compareTo(least.get().limit(firstInputRows)) < 0) {
      throw tripped("--min-result " + least.get(), size(result, least.get(), firstInputRows));
    }
    Optional<Bound> most = guards.maxResult();
    if (most.isPresent() && count.compareTo(most.get().limit(firstInputRows)) > 0) {
      throw tripped("--max-result " + most.get(), size(result, most.get(), firstInputRows));
    }
  }

  private static String size(ResultFigures result, Bound bound, long firstInputRows) {
    return "the result has "
        + counted(result.count(), result.unit())
        + (bound.isPercentage() ? ", and the first input " + counted(firstInputRows, "row") : "");
  }

  private static GuardException tripped(String guard, String fact) {
    return new GuardException(
        "The guard %s tripped: %s. Nothing was published.".formatted(guard, fact), List.of());
  }
}

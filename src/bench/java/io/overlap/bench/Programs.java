package io.overlap.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What the command line says about the programs that are timed.
 *
 * @param overlapOptions further options for both builds of Overlap
 * @param baseline the launcher of a second build of Overlap
 * @param python the Python that runs Polars
 */
record Programs(List<String> overlapOptions, Optional<Path> baseline, String python) {
  /** Why an optional tool cannot run, if it cannot. */
  Optional<String> whyMissing(Tool tool) throws InterruptedException {
    if (tool == Tool.BASELINE && baseline.isEmpty()) {
      return Optional.of("no --baseline is given");
    }
    if (tool == Tool.POLARS && !hasPolars()) {
      return Optional.of(python + " cannot import Polars; name another Python with --python");
    }
    return Optional.empty();
  }

  private boolean hasPolars() throws InterruptedException {
    var probe = new ProcessBuilder(python, "-c", "import polars");
    try {
      return probe.redirectError(ProcessBuilder.Redirect.DISCARD).start().waitFor() == 0;
    } catch (IOException noSuchProgram) {
      return false;
    }
  }
}

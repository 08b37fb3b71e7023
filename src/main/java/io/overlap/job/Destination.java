package io.overlap.job;

import io.overlap.model.Compression;
import io.overlap.model.KeySchema;
import io.overlap.model.Output;
import io.overlap.output.Encoded;
import io.overlap.output.PartFiles;
import io.overlap.output.Publication;
import io.overlap.output.Publication.Existing;
import io.overlap.output.Publication.Shape;
import io.overlap.output.Result;
import io.overlap.output.StagedStream;
import io.overlap.output.TextLines;
import io.overlap.spark.Run;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Takes a result to where an {@link Output} says, as far as the job's staging. */
final class Destination {
  private final Job job;
  private final Run run;
  private final Output output;
  private final @Nullable Publication publication;

  /** Refuses at once a place that cannot be written. */
  Destination(Job job, Output output) throws IOException {
    this.job = job;
    this.output = output;
    run = job.run();
    publication =
        output.location().isEmpty()
            ? null
            : job.publication(
                output.location().get(),
                output.isOneFile() ? Shape.FILE : Shape.FOLDER,
                output.overwrites() ? Existing.REPLACE : Existing.REFUSE);
  }

  /** Computes distinct keys, and returns their number. */
  long stageKeys(Result result, KeySchema key) {
    return run.step(
        "Computing the result",
        () -> {
          if (publication == null && output.stream().isEmpty()) {
            return result.count();
          }
          Result ordered = output.isSorted() ? result.sorted(run) : result;
          return stage(TextLines.encode(ordered.keys()));
        });
  }

  private long stage(Encoded encoded) throws IOException {
    if (publication == null) {
      var staged = new StagedStream(run, encoded);
      OutputStream stream = output.stream().orElseThrow();
      job.afterPublishing(() -> staged.copyTo(stream));
      return staged.records();
    }
    Compression compression = output.compression().orElse(Compression.NONE);
    if (!output.isOneFile()) {
      return PartFiles.write(run, encoded, compression, publication.staged());
    }
    Path folder = publication.scratch("part");
    long records = PartFiles.writeOne(run, encoded, compression, folder);
    publication.stageOnlyPartOf(folder);
    return records;
  }
}

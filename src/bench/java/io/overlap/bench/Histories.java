package io.overlap.bench;

import io.overlap.generator.Generator;
import io.overlap.generator.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The inputs and the answer of the job {@code unseen}. */
final class Histories {
  static final String BATCH = "today";

  private Histories() {}

  /** The keys of the day that the history lacks. */
  static Rows unseen(Generator generator) {
    return generator.absent(generator.manifest().intersect());
  }

  static void writeDay(Generator generator, Path folder) throws IOException {
    LineFiles.write(generator.intersect(), InputFormat.TEXT, folder.resolve("seen"));
    LineFiles.write(unseen(generator), InputFormat.TEXT, folder.resolve("unseen"));
  }

  /** One batch, in the stored format. The side's keys are distinct. */
  static void writeHistory(Generator generator, Path folder) throws IOException {
    Path batch = folder.resolve("batch=earlier");
    LineFiles.write(generator.side(1), InputFormat.TEXT, batch);
    Files.writeString(
        batch.resolve("_batch.json"),
        """
        {"version": 1, "format": "text", "columns": ["key"], "integer": false, "normalize": [], "keys": %d}
        """
            .formatted(generator.manifest().distinct()));
    Files.createFile(batch.resolve("_SUCCESS"));
  }

  /**
   * Moves the batch that a run published out of the history, for the next run, and returns its
   * place.
   */
  static Path takeBatch(Trial trial) throws IOException {
    return Files.move(trial.input("b").resolve("batch=" + BATCH), trial.result());
  }
}

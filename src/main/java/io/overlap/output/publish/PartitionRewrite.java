package io.overlap.output.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.OverlapException;
import io.overlap.output.publish.Publication.Existing;
import io.overlap.output.publish.Publication.Shape;
import io.overlap.spark.Run;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.function.IORunnable;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Replaces some of the folders {@code column=VALUE} in one parent, each by a {@link Publication},
 * and then removes all that other runs have staged or moved aside there.
 *
 * <p>It holds the work folder of one more partition, which is never published. The new parts wait
 * in that folder, and other runs find and stop it as they do any other.
 */
public final class PartitionRewrite implements AutoCloseable {
  // No partition that is published has a value that starts with an underscore.
  private static final String OWN_VALUE = "_rewrite";

  private final Storage storage;
  private final @Nullable Run run;
  private final Path parent;
  private final String column;
  private final Publication own;

  /** Where a rename is a copy, the tasks of {@code run} copy the files, or else the driver does. */
  public PartitionRewrite(Storage storage, @Nullable Run run, Path parent, String column)
      throws IOException {
    this.storage = storage;
    this.run = run;
    this.parent = parent;
    this.column = column;
    own = publication(OWN_VALUE);
  }

  /** Whether a file or folder of this name is one that a job or its committer writes. */
  public static boolean isWrittenByJobs(String name) {
    return Target.isWrittenByJobs(name);
  }

  /** Whether {@code name} is the folder in which runs work on some {@code column=VALUE}. */
  public static boolean isWorkArea(String name, String column) {
    return Target.partitionValueOf(name, column)
        .filter(value -> Target.workAreaName(column + "=" + value).equals(name))
        .isPresent();
  }

  /** A new path for the parts, which only users who can read all of {@code old} can reach. */
  public Path scratch(List<Path> old) throws IOException {
    own.keepAsPrivateAs(old);
    return own.scratch("parts");
  }

  /**
   * Replaces a partition by {@code parts}, which move, and small files of these {@code texts} by
   * name. No other partition is swapped between {@code check} and this swap.
   */
  public void replace(
      String value, List<FileStatus> parts, Map<String, String> texts, IORunnable check)
      throws IOException {
    try (Publication next = publication(value)) {
      next.require(
          () -> {
            Publication.excludeOtherPartitions(storage, partition(value), column);
            check.run();
          });
      for (Map.Entry<String, String> text : texts.entrySet()) {
        Path file = new Path(next.staged(), text.getKey());
        try (OutputStream out = next.fileSystem().create(file, false)) {
          out.write(text.getValue().getBytes(UTF_8));
        }
      }
      Map<FileStatus, Path> places = new TreeMap<>();
      parts.forEach(part -> places.put(part, new Path(next.staged(), part.getPath().getName())));
      if (!places.isEmpty()) {
        next.work().transfer(places);
      }
      next.publish();
    }
  }

  /**
   * Stops every other run in the parent, live or dead, and removes its files. Then it runs {@code
   * check}, and throws unless no partition was swapped in all that time.
   */
  public void removeOtherRuns(IORunnable check) throws IOException {
    // A run that begins a swap stops every other swap, or gives way to it.
    own.work().beginSwap();
    for (Path partition : Publication.partitionsInWork(storage, parent, column)) {
      Target target = Target.of(storage, partition);
      OtherRuns.stopAll(target, own.work());
      for (WorkFolder left : WorkFolder.all(target)) {
        if (!left.path().getName().equals(own.work().path().getName()) && left.holdsFiles()) {
          throw new OverlapException(
              "%s is in use by another run, or this user may not remove it."
                  .formatted(Storage.display(left.path())));
        }
      }
    }
    check.run();
    if (!own.work().isSwapping()) {
      throw stopped();
    }
  }

  /** Throws if another run has stopped this one, which explains any failure to write. */
  public void checkNotAborted() {
    if (own.isAbortedByOtherRun()) {
      throw stopped();
    }
  }

  @Override
  public void close() {
    own.close();
  }

  private OverlapException stopped() {
    return new OverlapException(
        "Another run in %s has stopped this one.".formatted(Storage.display(parent)));
  }

  private Path partition(String value) {
    return Storage.child(parent, column + "=" + value);
  }

  private Publication publication(String value) throws IOException {
    return run == null
        ? new Publication(storage, partition(value), Shape.FOLDER, Existing.REPLACE)
        : new Publication(run, partition(value), Shape.FOLDER, Existing.REPLACE);
  }
}

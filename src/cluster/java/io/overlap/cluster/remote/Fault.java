package io.overlap.cluster.remote;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What {@link FaultyFiles} can do to a task. A fault is armed by a file of its name. */
public enum Fault {
  /** The executor dies as it opens {@code b.txt}. */
  DEATH_WHILE_READING,
  /** The executor dies with a part written and not committed. */
  DEATH_WHILE_WRITING,
  /** All shuffle files go when the first part has been written. */
  LOST_SHUFFLE,
  /** Every first attempt fails as it closes its input or its part. It stays armed. */
  FAILING_FIRST_ATTEMPTS,
  /** A first attempt that opens {@code b.txt} waits until Spark kills it. */
  STALL_WHILE_READING,
  /** A first attempt that has written a part waits until Spark kills it. */
  STALL_WHILE_WRITING,
  /** {@code b.txt}, in a folder of this name, is deleted as a task opens it. */
  VANISHING_INPUT,
  /** {@code b.txt}, in a folder of this name, grows as a task opens it. */
  CHANGING_INPUT;

  public void arm(Path folder) throws IOException {
    Files.createFile(folder.resolve(name()));
  }

  public boolean isArmed(Path folder) {
    return Files.exists(folder.resolve(name()));
  }

  /** Whether it was armed. Of all processes that ask, one is told so. */
  public boolean disarm(Path folder) throws IOException {
    return Files.deleteIfExists(folder.resolve(name()));
  }
}

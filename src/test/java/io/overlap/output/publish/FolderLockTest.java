package io.overlap.output.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.spark.LazySession;
import io.overlap.spark.storage.Storage;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run is caught inside the rename that moves the earlier output into its folder. */
class FolderLockTest {
  private static final Storage STORAGE =
      LazySession.onDemand(new SparkConf(), TestSpark::session).driverStorage();

  @TempDir Path folder;
  private Path out;
  private Path work;

  @BeforeEach
  void beginASwap() throws IOException {
    out = Files.createDirectory(folder.resolve("out"));
    Files.writeString(out.resolve("part-00000"), "earlier");
    Files.createFile(out.resolve("_SUCCESS"));
    work =
        Files.createDirectories(
            Storage.localFile(WorkFolder.fresh(Target.of(STORAGE, place())).path()).toPath());
    Files.createFile(work.resolve("clearing"));
    Files.move(out.resolve("_SUCCESS"), work.resolve("old-marker"));
  }

  @Test
  void aRivalWaitsForTheRenameOfAnotherThread() throws Exception {
    FutureTask<?> rival = recovery();
    FolderLock.holding(
        STORAGE.resolve(work.toString()),
        () -> {
          runUntilItWaitsOrEnds(rival);
          Files.move(out, work.resolve("old"));
        });
    rival.get();
    assertEarlierOutputIsBack();
  }

  @Test
  void aRivalWaitsForAnotherProcessUntilThatDies() throws Exception {
    Process owner =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Owner.class.getName(),
                work.toString())
            .start();
    FutureTask<?> rival = recovery();
    try {
      assertThat(owner.inputReader().lines().anyMatch("holding"::equals)).isTrue();
      runUntilItWaitsOrEnds(rival);
      Files.move(out, work.resolve("old"));
    } finally {
      owner.destroyForcibly();
    }
    rival.get();
    assertEarlierOutputIsBack();
  }

  @Test
  void anInterruptedThreadStillUndoesTheSwap() throws IOException {
    Files.move(out, work.resolve("old"));
    Thread.currentThread().interrupt();
    try {
      Publication.recover(STORAGE, place());
    } finally {
      Thread.interrupted();
    }
    assertEarlierOutputIsBack();
  }

  @Test
  void aFolderThatCannotBeLockedIsStillUndone() throws IOException {
    Files.move(out, work.resolve("old"));
    Files.createDirectory(work.resolve("lock"));
    Publication.recover(STORAGE, place());
    assertEarlierOutputIsBack();
  }

  private org.apache.hadoop.fs.Path place() {
    return STORAGE.resolve(out.toString());
  }

  private FutureTask<?> recovery() {
    return new FutureTask<>(
        () -> {
          Publication.recover(STORAGE, place());
          return null;
        });
  }

  private static void runUntilItWaitsOrEnds(Runnable task) {
    var thread = new Thread(task);
    thread.start();
    while (thread.isAlive() && !waitsForTheLock(thread)) {
      Thread.onSpinWait();
    }
  }

  private static boolean waitsForTheLock(Thread thread) {
    return Stream.of(thread.getStackTrace())
            .anyMatch(frame -> frame.getClassName().equals(FolderLock.class.getName()))
        && thread.getState() != Thread.State.RUNNABLE;
  }

  private void assertEarlierOutputIsBack() {
    assertThat(out.resolve("part-00000")).hasContent("earlier");
    assertThat(out.resolve("_SUCCESS")).exists();
    assertThat(folder.toFile().list()).containsExactly("out");
  }

  /** A process that stays inside a rename until it is killed. */
  public static final class Owner {
    private Owner() {}

    public static void main(String[] arguments) throws IOException {
      FolderLock.holding(
          new org.apache.hadoop.fs.Path(arguments[0]),
          () -> {
            System.out.println("holding");
            System.in.readAllBytes();
          });
    }
  }
}

package io.overlap.cluster;

import io.overlap.cluster.remote.TaskHook;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Disturbs a cluster at chosen moments of a command. A moment is the start or the end of a task,
 * which waits in its {@link TaskHook} meanwhile.
 */
final class Disturber implements AutoCloseable {
  private static final int STALL_MILLIS = 4000;

  enum Kind {
    /** The executor of the task that is waiting. */
    KILL,
    /** Any other executor, perhaps in the middle of a task. */
    KILL_OTHER,
    DECOMMISSION,
    /** Holds the task for long enough to be speculated. */
    STALL,
    REMOVE_SHUFFLE_FILE,
    OVERWRITE_SHUFFLE_BYTES,
    CUT_SHUFFLE_FILE,
    /** Is not drawn as the others are, and goes on until the command ends. */
    REMOVE_EVERY_FILE;

    boolean needsFile() {
      return compareTo(REMOVE_SHUFFLE_FILE) >= 0;
    }
  }

  private record Planned(int moment, Kind kind) {}

  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Path cluster;
  private final Set<ProcessHandle> executors = new LinkedHashSet<>();
  private final Deque<Planned> planned = new ArrayDeque<>();
  private final List<Kind> done = new ArrayList<>();
  private Set<File> earlierFiles = Set.of();
  private Random random = new Random(0);
  private boolean hasSqlShuffles;
  private int moments;
  private int lastMoment;

  /** {@code cluster} is the folder that holds the workers' scratch files. */
  Disturber(Path cluster) throws IOException {
    this.cluster = cluster;
    inBackground(
        () -> {
          while (!server.isClosed()) {
            Socket task = server.accept();
            inBackground(() -> hold(task));
          }
        });
  }

  Submit configure(Submit submit) {
    return submit
        .set("spark.plugins", TaskHook.class.getName())
        .set(TaskHook.PORT, server.getLocalPort())
        .set("spark.decommission.enabled", true)
        .set("spark.storage.decommission.enabled", true);
  }

  /**
   * In a shuffle of its own, Spark SQL takes a partition that was cut off its file for an empty
   * one, and reads whatever a damaged index points to. A job that has such a shuffle is spared
   * those two faults.
   */
  synchronized void expectSqlShuffles(boolean expected) {
    hasSqlShuffles = expected;
  }

  /** Ends any plan, and counts moments anew. Returns what was done since the last call. */
  synchronized List<Kind> rest() {
    List<Kind> all = List.copyOf(done);
    done.clear();
    planned.clear();
    moments = 0;
    return all;
  }

  synchronized int moments() {
    return moments;
  }

  /**
   * Plans one to three faults for a command that has about so many moments. One plan in fifteen
   * removes every shuffle file at every moment, so that Spark has to give up.
   */
  synchronized void plan(Random from, int expectedMoments) {
    random = from;
    // A command does not always run the same number of tasks.
    lastMoment = Math.max(1, expectedMoments - 3);
    rest();
    earlierFiles = Set.copyOf(shuffleFiles().toList());
    if (from.nextInt(15) == 0) {
      done.add(Kind.REMOVE_EVERY_FILE);
    }
    Stream.generate(
            () ->
                new Planned(
                    (int) (from.nextDouble() * lastMoment),
                    Kind.values()[from.nextInt(Kind.values().length - 1)]))
        .limit(1 + from.nextInt(3))
        .sorted(Comparator.comparingInt(Planned::moment))
        .forEach(planned::add);
  }

  @Override
  public void close() throws IOException {
    server.close();
  }

  private void hold(Socket task) throws Exception {
    try (task) {
      long pid = new DataInputStream(task.getInputStream()).readLong();
      if (strike(ProcessHandle.of(pid).orElseThrow())) {
        Thread.sleep(STALL_MILLIS);
      }
    }
  }

  /** Returns whether the task is to stall. */
  private synchronized boolean strike(ProcessHandle waiting) throws Exception {
    if (!executors.contains(waiting) && isOwn(waiting)) {
      executors.add(waiting);
    }
    executors.removeIf(executor -> !executor.isAlive());
    int moment = moments++;
    if (done.contains(Kind.REMOVE_EVERY_FILE)) {
      newFiles().forEach(File::delete);
    }
    if (planned.isEmpty() || planned.peek().moment > moment || !executors.contains(waiting)) {
      return false;
    }
    Kind kind = planned.peek().kind;
    List<File> files = newFiles();
    if (kind.needsFile() && files.isEmpty()) {
      if (moment < lastMoment) {
        return false;
      }
      kind = Kind.KILL;
    }
    planned.remove();
    done.add(kind);
    switch (kind) {
      case KILL -> waiting.destroyForcibly();
      case KILL_OTHER ->
          executors.stream()
              .filter(one -> !one.equals(waiting))
              .findAny()
              .orElse(waiting)
              .destroyForcibly();
      case DECOMMISSION ->
          new ProcessBuilder("bash", "-c", "kill -s PWR $0", waiting.pid() + "").start().waitFor();
      case STALL -> {}
      default -> damage(kind, files.get(random.nextInt(files.size())));
    }
    return kind == Kind.STALL;
  }

  private void damage(Kind kind, File file) throws IOException {
    if (kind == Kind.REMOVE_SHUFFLE_FILE || (hasSqlShuffles && file.getName().endsWith(".index"))) {
      file.delete();
      return;
    }
    try (var bytes = new RandomAccessFile(file, "rw")) {
      long at = (long) (random.nextDouble() * Math.max(0, bytes.length() - Long.BYTES));
      if (kind == Kind.CUT_SHUFFLE_FILE) {
        // A crash cuts a file at a page, or to nothing.
        long length = random.nextBoolean() ? 0 : at / 4096 * 4096;
        bytes.setLength(hasSqlShuffles ? Math.max(0, bytes.length() - Long.BYTES) : length);
      } else {
        bytes.seek(at);
        bytes.writeLong(random.nextLong());
      }
    }
  }

  private static boolean isOwn(ProcessHandle process) {
    return ProcessHandle.current().descendants().anyMatch(process::equals);
  }

  private List<File> newFiles() {
    return shuffleFiles().filter(file -> !earlierFiles.contains(file)).sorted().toList();
  }

  private Stream<File> shuffleFiles() {
    return Stream.of("worker-1", "worker-2")
        .flatMap(worker -> filesUnder(cluster.resolve(worker).resolve("scratch").toFile()))
        .filter(file -> file.getName().matches("shuffle_.*\\.(data|index)") && file.length() > 0);
  }

  // Files.walk would fail on a file that Spark removes meanwhile.
  private static Stream<File> filesUnder(File top) {
    File[] children = top.listFiles();
    return children == null ? Stream.of(top) : Stream.of(children).flatMap(Disturber::filesUnder);
  }

  private interface Work {
    void run() throws Exception;
  }

  private static void inBackground(Work work) {
    var thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (Exception gone) {
                // The executor, the file or the server has gone, which is the point of the check.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}

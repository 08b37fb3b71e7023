package io.overlap.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.apache.commons.lang3.reflect.FieldUtils;

/**
 * The user's stdout and stderr. The JVM, spark-submit and Ivy print on descriptors 1 and 2, and no
 * setting stops them. So the Python package's command points those at a log, and passes the user's
 * streams under other numbers.
 */
public final class StandardStreams {
  private static final String OUT = "overlap.stdout";
  private static final String ERR = "overlap.stderr";

  private StandardStreams() {}

  static FileDescriptor out() {
    return descriptor(OUT, FileDescriptor.out);
  }

  static Path outPath() {
    return Path.of("/dev/fd", System.getProperty(OUT, "1"));
  }

  public static PrintStream err() {
    return new PrintStream(new FileOutputStream(descriptor(ERR, FileDescriptor.err)), true, UTF_8);
  }

  /**
   * Notes in that log that the exit code is Overlap's own, so the user need not be shown the log.
   */
  public static void markEnd() {
    if (System.getProperty(ERR) != null) {
      System.err.println("Overlap has ended.");
    }
  }

  // Opening /dev/fd/N instead would lose a file's offset, and fail on a socket.
  private static FileDescriptor descriptor(String property, FileDescriptor standard) {
    Integer number = Integer.getInteger(property);
    if (number == null) {
      return standard;
    }
    var inherited = new FileDescriptor();
    try {
      FieldUtils.writeField(inherited, "fd", number, true);
    } catch (IllegalAccessException failure) {
      throw new IllegalStateException(failure);
    }
    return inherited;
  }
}

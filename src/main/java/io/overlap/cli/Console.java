package io.overlap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.api.Overlap;
import io.overlap.model.Input;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.report.Summary;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** What a command works with: results go to stdout, all else to stderr, and Spark starts late. */
final class Console implements AutoCloseable {
  private final OutputStream out;
  private final PrintStream err;
  private final Map<String, String> sparkSettings = new LinkedHashMap<>();
  private final List<Input> inputs = new CopyOnWriteArrayList<>();
  private String command = "overlap";
  private String complaint = "";
  private boolean verbose;
  private @Nullable CommandSpark spark;
  private @Nullable OutputStream pipe;

  Console(OutputStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  void addSparkSettings(Map<String, String> settings) {
    sparkSettings.putAll(settings);
  }

  /** Whether nothing could send the path to another file system. Loading Hadoop takes a second. */
  boolean isPlainlyLocal(String location) {
    return !location.isEmpty()
        && !location.contains(":/")
        && sparkSettings.isEmpty()
        && System.getProperties().stringPropertyNames().stream()
            .noneMatch(name -> name.startsWith("spark.hadoop."))
        && Console.class.getResource("/core-site.xml") == null;
  }

  /** Keeps these inputs' option values out of Spark's log, and has the session suit them. */
  void addInputs(List<Input> given) {
    inputs.addAll(given);
  }

  /** Whether the process's standard input and its other descriptors are this command's to use. */
  boolean hasOwnProcess() {
    return out instanceof StandardOutput;
  }

  /** Sets the name under which Spark will list the application. */
  void setCommand(String name) {
    command = name;
  }

  PrintStream err() {
    return err;
  }

  /** Why the command failed, if it did. */
  String complaint() {
    return complaint;
  }

  void beVerbose() {
    verbose = true;
  }

  /** The API. Spark starts when an operation first needs it. */
  Overlap overlap() {
    return Overlap.onDemand(spark().conf(), spark()::session);
  }

  CommandSpark spark() {
    if (spark == null) {
      var log = verbose ? CommandSpark.Log.SHOWN : CommandSpark.Log.HIDDEN;
      spark = new CommandSpark(command, sparkSettings, log, err, inputs);
    }
    return spark;
  }

  /** Stdout, for a result. The progress bar makes way at its first byte. */
  OutputStream out() {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        endProgress();
        out.write(bytes, offset, length);
      }

      @Override
      public void flush() throws IOException {
        out.flush();
      }
    };
  }

  /** A pipe or a device, for a result. It stays open until the command ends. */
  OutputStream open(String location) {
    try {
      pipe = new FileOutputStream(location);
      return pipe;
    } catch (IOException failure) {
      throw new UsageException("Cannot write " + failure.getMessage(), failure);
    }
  }

  /** Prints {@code text} on stdout as it is. */
  void print(String text) {
    try {
      out().write(text.getBytes(UTF_8));
      out.flush();
    } catch (ClosedChannelException expected) {
      // The reader has all that it wants.
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Prints a line on stderr, with its control characters spelled out. */
  void tell(String line) {
    endProgress();
    err.println(Printable.escaped(line));
  }

  void summarize(Report report) {
    Summary.lines(report).forEach(this::tell);
  }

  void complain(String message) {
    complaint = Printable.withoutCredentials(message);
    tell("overlap: " + complaint);
  }

  void trace(Throwable failure) {
    if (verbose) {
      failure.printStackTrace(err);
    }
  }

  @Override
  public void close() {
    if (pipe != null) {
      IOUtils.closeQuietly(pipe);
    }
    if (spark != null) {
      spark.close();
    }
  }

  private void endProgress() {
    if (spark != null) {
      spark.endProgress();
    }
  }
}

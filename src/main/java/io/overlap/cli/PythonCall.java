package io.overlap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.api.DatasetResult;
import io.overlap.api.Membership;
import io.overlap.api.Overlap;
import io.overlap.cli.commands.RootCommand;
import io.overlap.cli.console.Caller;
import io.overlap.model.Input;
import io.overlap.model.Report;
import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import io.overlap.report.ComparisonPage;
import io.overlap.report.DiffPage;
import io.overlap.report.Json;
import io.overlap.sql.QueryExplanation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.EnumUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * One call from the Python package, through Py4J. Python spells its keywords as flags, so they are
 * checked and turned into calls of the API by the same code as a command line. A failure is not
 * thrown, since Py4J would show its stack: Python asks for {@link #exitCode} and {@link #message}.
 */
public final class PythonCall {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final RootCommand root = new RootCommand(out, new PrintStream(err, true, UTF_8));
  private final Map<String, Input> datasets = new HashMap<>();
  private final Caller caller;
  private volatile @Nullable Thread runner;
  private volatile int exitCode;

  public PythonCall(SparkSession session) {
    caller = new Caller(session, datasets);
    root.console().setCaller(caller);
  }

  /** Returns the argument that stands for {@code dataset}. No path can be equal to it. */
  public String attach(String name, Dataset<?> dataset) {
    String argument = "\0" + datasets.size();
    datasets.put(argument, Overlap.input(name, dataset));
    return argument;
  }

  public synchronized void run(List<String> arguments) {
    runner = Thread.currentThread();
    try {
      exitCode = Main.execute(root, arguments.toArray(String[]::new));
    } finally {
      runner = null;
      root.console().close();
    }
  }

  /** Interrupts {@link #run} and waits for its end, so that it publishes nothing afterwards. */
  public void cancel() {
    Thread running = runner;
    if (running != null) {
      running.interrupt();
    }
    synchronized (this) {
      exitCode = 1;
    }
  }

  public @Nullable Membership broadcastFilter(String location) {
    return attempt(() -> root.console().overlap().filter(location).broadcast());
  }

  /** With no {@code format}, the file's name tells it. */
  public @Nullable Membership broadcastBitmap(String location, @Nullable String format) {
    return attempt(
        () -> {
          var bitmap = root.console().overlap().bitmap(location);
          return (format == null ? bitmap : bitmap.withFormat(layout(format))).broadcast();
        });
  }

  private static RoaringFormat layout(String name) {
    return Optional.ofNullable(EnumUtils.getEnumIgnoreCase(RoaringFormat.class, name))
        .orElseThrow(() -> new UsageException("--set-format takes roaring or roaring64."));
  }

  public @Nullable Column matches(Membership members, List<Column> key) {
    return attempt(() -> members.matches(key.toArray(Column[]::new)));
  }

  public @Nullable String explain(Dataset<?> query) {
    return attempt(() -> QueryExplanation.of(query));
  }

  /** The folder in which relative paths start, or null if it is not on the local file system. */
  public @Nullable String localWorkingFolder() {
    URI folder = root.console().session().driverStorage().resolve(".").toUri();
    return "file".equals(folder.getScheme()) ? folder.getPath() : null;
  }

  public int exitCode() {
    return exitCode;
  }

  public String message() {
    return root.console().complaint();
  }

  /** What the command printed on stdout. A result's keys or rows are never printed. */
  public String printed() {
    return out.toString(UTF_8);
  }

  /** What the command printed on stderr. */
  public String summary() {
    return err.toString(UTF_8);
  }

  public @Nullable String reportJson() {
    return root.console().report().map(Json::of).orElse(null);
  }

  /** The HTML page, if the command was a {@code compare} or a {@code diff}. */
  public @Nullable String page() throws IOException {
    Report report = root.console().report().orElse(null);
    if (report != null && report.diff() != null) {
      return DiffPage.of(report);
    }
    return report != null && report.regions() != null ? ComparisonPage.of(report) : null;
  }

  public @Nullable DatasetResult result() {
    return caller.result();
  }

  public List<String> values() {
    return caller.values();
  }

  private <T> @Nullable T attempt(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException failure) {
      exitCode = Main.fail(failure, root.console());
      return null;
    }
  }
}

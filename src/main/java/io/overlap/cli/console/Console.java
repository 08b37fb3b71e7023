package io.overlap.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.api.Overlap;
import io.overlap.model.Input;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.report.Summary;
import io.overlap.spark.LazySession;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/** What a command works with: results go to stdout, all else to stderr, and Spark starts late. */
public final class Console implements AutoCloseable {
  private final OutputStream out;
  private final PrintStream err;
  private final Map<String, String> sparkSettings = new LinkedHashMap<>();
  private final List<Input> inputs = new CopyOnWriteArrayList<>();
  private final Pipes pipes = new Pipes(this);
  private String command = "overlap";
  private String complaint = "";
  private boolean verbose;
  private @Nullable CommandSpark spark;
  private @Nullable OutputStream pipe;
  private @Nullable Caller caller;
  private @Nullable Report report;

  public Console(OutputStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  public void setCaller(Caller program) {
    caller = program;
  }

  /** The program that runs this command, if no shell does. */
  public Optional<Caller> caller() {
    return Optional.ofNullable(caller);
  }

  /** The job's report, once the job has ended well or a guard has tripped. */
  public Optional<Report> report() {
    return Optional.ofNullable(report);
  }

  public void keep(Report ended) {
    report = ended;
  }

  public void addSparkSettings(Map<String, String> settings) {
    sparkSettings.putAll(settings);
  }

  /** Whether nothing could send the path to another file system. Loading Hadoop takes a second. */
  public boolean isPlainlyLocal(String location) {
    return caller == null
        && !location.isEmpty()
        && !location.contains(":/")
        && sparkSettings.isEmpty()
        && System.getProperties().stringPropertyNames().stream()
            .noneMatch(name -> name.startsWith("spark.hadoop."))
        && Console.class.getResource("/core-site.xml") == null;
  }

  /** Keeps these inputs' option values out of Spark's log, and has the session suit them. */
  public void addInputs(List<Input> given) {
    inputs.addAll(given);
  }

  /** Whether the process's standard input and its other descriptors are this command's to use. */
  boolean hasOwnProcess() {
    return out instanceof StandardOutput;
  }

  /** Sets the name under which Spark will list the application. */
  public void setCommand(String name) {
    command = name;
  }

  public Pipes pipes() {
    return pipes;
  }

  public PrintStream err() {
    return err;
  }

  /** Why the command failed, if it did. */
  public String complaint() {
    return complaint;
  }

  public void beVerbose() {
    verbose = true;
  }

  /** The API. Spark starts when an operation first needs it. */
  public Overlap overlap() {
    return caller == null
        ? Overlap.onDemand(spark().conf(), spark()::session)
        : Overlap.on(caller.session());
  }

  /** The session that {@link #overlap} runs on, for work that is no part of the API. */
  public LazySession session() {
    return caller == null
        ? LazySession.onDemand(spark().conf(), spark()::session)
        : LazySession.of(caller.session());
  }

  /** The settings that the session has, or will have once it starts. */
  public Map<String, String> sessionSettings() {
    Map<String, String> settings = new HashMap<>();
    if (caller == null) {
      Stream.of(spark().conf().getAll()).forEach(each -> settings.put(each._1(), each._2()));
    } else {
      SQLConf conf = caller.session().sessionState().conf();
      settings.putAll(conf.settings());
      settings.put(SQLConf.SESSION_LOCAL_TIMEZONE().key(), conf.sessionLocalTimeZone());
    }
    return settings;
  }

  public CommandSpark spark() {
    if (spark == null) {
      var log = verbose ? CommandSpark.Log.SHOWN : CommandSpark.Log.HIDDEN;
      spark = new CommandSpark(command, sparkSettings, log, err, inputs);
    }
    return spark;
  }

  /** Stdout, for a result. The progress bar makes way at its first byte. */
  public OutputStream out() {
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
  public OutputStream open(String location) {
    try {
      pipe = new FileOutputStream(location);
      return pipe;
    } catch (IOException failure) {
      throw new UsageException("Cannot write " + failure.getMessage(), failure);
    }
  }

  /** Prints {@code text} on stdout as it is. */
  public void print(String text) {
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
  public void tell(String line) {
    endProgress();
    err.println(Printable.escaped(line));
  }

  public void summarize(Report ended) {
    keep(ended);
    Summary.lines(ended).forEach(this::tell);
  }

  public void complain(String message) {
    complaint = Printable.withoutCredentials(message);
    tell("overlap: " + complaint);
  }

  public void trace(Throwable failure) {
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

  /** The root command, which holds the console of all below it. */
  public interface Holder {
    Console console();
  }

  /** The console of the command that {@code spec} describes. */
  public static Console of(CommandSpec spec) {
    return ((Holder) spec.commandLine().getCommandSpec().root().userObject()).console();
  }
}

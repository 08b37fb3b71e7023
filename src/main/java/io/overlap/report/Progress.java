package io.overlap.report;

import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import io.overlap.spark.ScratchDisk;
import java.io.PrintStream;
import java.util.Locale;
import java.util.Properties;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.LongSupplier;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Shows how far Spark's running stages are: as a bar on a terminal, else as occasional lines. */
public final class Progress extends SparkListener implements AutoCloseable {
  private static final int BAR_WIDTH = 24;
  private static final int LABEL_WIDTH = 32;
  private static final String ERASE_LINE = "\r\u001B[K";

  /** Where progress is shown. */
  public enum Style {
    BAR(200),
    LINES(15_000);

    private final long periodMillis;

    Style(long periodMillis) {
      this.periodMillis = periodMillis;
    }
  }

  private final PrintStream err;
  private final Style style;
  private final Timer timer = new Timer("overlap-progress", true);
  private final LongSupplier nanoTime;
  private final long startNanos;
  private String label = "Starting Spark";
  private int tasks;
  private int finishedTasks;
  // Of the stages that run now.
  private int earlierTasks;
  private long stageNanos;
  private int pass;
  private int passes;
  private long passNanos;
  private long firstPassNanos;
  private boolean barIsShown;
  private boolean closed;

  Progress(PrintStream err, Style style, LongSupplier nanoTime) {
    this.err = err;
    this.style = style;
    this.nanoTime = nanoTime;
    startNanos = nanoTime.getAsLong();
  }

  /** Starts the display. Stages appear once it is added to a SparkContext as a listener. */
  public static Progress start(PrintStream err, Style style) {
    var progress = new Progress(err, style, System::nanoTime);
    TimerTask show =
        new TimerTask() {
          @Override
          public void run() {
            progress.show();
          }
        };
    progress.show();
    progress.timer.schedule(show, style.periodMillis, style.periodMillis);
    return progress;
  }

  @Override
  public synchronized void onJobStart(SparkListenerJobStart job) {
    Properties properties = job.properties();
    label = properties == null ? "" : properties.getProperty(Run.JOB_DESCRIPTION, "Working");
    tasks = 0;
    finishedTasks = 0;
    String[] ofPass =
        (properties == null ? "" : properties.getProperty(ScratchDisk.PASS, "")).split("/", -1);
    int earlierPass = pass;
    pass = ofPass.length == 2 ? Integer.parseInt(ofPass[0]) : 0;
    passes = ofPass.length == 2 ? Integer.parseInt(ofPass[1]) : 0;
    if (pass != earlierPass) {
      passNanos = nanoTime.getAsLong();
      firstPassNanos = pass == 1 ? passNanos : firstPassNanos;
    }
  }

  // A job also lists stages that Spark skips, so only those that are submitted can be counted.
  @Override
  public synchronized void onStageSubmitted(SparkListenerStageSubmitted stage) {
    if (finishedTasks == tasks) {
      earlierTasks = tasks;
      stageNanos = nanoTime.getAsLong();
    }
    tasks += stage.stageInfo().numTasks();
  }

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd task) {
    finishedTasks = Math.min(tasks, finishedTasks + (task.taskInfo().successful() ? 1 : 0));
  }

  synchronized void show() {
    if (closed) {
      return;
    }
    long seconds = (nanoTime.getAsLong() - startNanos) / 1_000_000_000;
    String name = Printable.escaped(label);
    if (tasks == 0) {
      if (style == Style.BAR) {
        draw(String.format(Locale.ROOT, "%s, %d s", shortened(name), seconds));
      }
      return;
    }
    String figures =
        String.format(
            Locale.ROOT,
            "%d/%d tasks, %d s%s",
            finishedTasks,
            tasks,
            seconds,
            pass == 0 ? "" : passFigures());
    if (style == Style.LINES) {
      err.println(name + ": " + figures);
      return;
    }
    int done = (int) ((long) BAR_WIDTH * finishedTasks / tasks);
    draw(
        "%s [%s%s] %s"
            .formatted(shortened(name), "=".repeat(done), " ".repeat(BAR_WIDTH - done), figures));
  }

  /**
   * The current pass, and the time left for all passes. The estimate goes by the finished passes
   * or, in the first pass, by the finished tasks.
   */
  private String passFigures() {
    long now = nanoTime.getAsLong();
    String which = ", pass " + pass + "/" + passes;
    if (pass == 1 && finishedTasks == earlierTasks) {
      return which;
    }
    double nanosEach =
        pass > 1
            ? (passNanos - firstPassNanos) / (pass - 1.0)
            : stageNanos
                - passNanos
                + (double) (now - stageNanos)
                    * (tasks - earlierTasks)
                    / (finishedTasks - earlierTasks);
    double leftNanos =
        Math.max(0, nanosEach - (double) (now - passNanos)) + nanosEach * (passes - pass);
    return which + ", " + (long) Math.ceil(leftNanos / 60e9) + " min left";
  }

  private static String shortened(String name) {
    return name.substring(0, Math.min(name.length(), LABEL_WIDTH));
  }

  private void draw(String line) {
    err.print(ERASE_LINE + line);
    err.flush();
    barIsShown = true;
  }

  /** Erases the bar, and shows nothing more. */
  @Override
  public synchronized void close() {
    timer.cancel();
    closed = true;
    if (barIsShown) {
      err.print(ERASE_LINE);
      err.flush();
      barIsShown = false;
    }
  }
}

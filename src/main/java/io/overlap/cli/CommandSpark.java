package io.overlap.cli;

import io.overlap.report.Progress;
import io.overlap.spark.StrictReads;
import java.io.PrintStream;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The Spark session of one command. What the user or the cluster has set is left alone, unless it
 * would have files passed over in silence.
 */
final class CommandSpark implements AutoCloseable {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "spark.master", "local[*]",
          "spark.ui.showConsoleProgress", "false",
          // Below this many buckets Spark would write every shuffled byte twice.
          "spark.shuffle.sort.bypassMergeThreshold", "1",
          // Packed keys barely compress, and their blocks carry their own checksums.
          "spark.shuffle.compress", "false",
          "spark.shuffle.checksum.enabled", "false",
          "spark.shuffle.file.buffer", "512k",
          // A filter reaches the driver in results of 8 MiB, which would otherwise be fetched.
          "spark.task.maxDirectResultSize", "9m");
  private static final Map<String, String> LOCAL_DEFAULTS =
      Map.of(
          "spark.driver.host", "127.0.0.1",
          "spark.driver.bindAddress", "127.0.0.1",
          "spark.ui.enabled", "false",
          // A task that runs out of memory would end the process, with no message or report.
          "spark.executor.killOnFatalError.depth", "0");

  /** What becomes of Spark's own log. */
  enum Log {
    SHOWN,
    HIDDEN
  }

  private final SparkConf conf;
  private final Log log;
  private final PrintStream err;
  private final UnaryOperator<String> mask;
  private @Nullable SparkSession session;
  private @Nullable Progress progress;
  private @Nullable MaskedLog maskedLog;
  private boolean ownsSession;

  CommandSpark(
      String command,
      Map<String, String> settings,
      Log log,
      PrintStream err,
      UnaryOperator<String> mask) {
    this.mask = mask;
    this.log = log;
    this.err = err;
    conf = new SparkConf();
    settings.forEach(conf::set);
    DEFAULTS.forEach(conf::setIfMissing);
    StrictReads.settings().forEach(setting -> conf.set(setting, "false"));
    // Unless told a name, spark-submit gives the main class's or the jar's.
    String name = conf.get("spark.app.name", Main.class.getName());
    if (name.equals(Main.class.getName()) || name.endsWith(".jar")) {
      conf.setAppName(command);
    }
    if (conf.get("spark.master").startsWith("local")) {
      LOCAL_DEFAULTS.forEach(conf::setIfMissing);
    }
  }

  SparkConf conf() {
    return conf;
  }

  SparkSession session() {
    if (session == null) {
      session = start();
      maskedLog = new MaskedLog(mask);
      if (log == Log.HIDDEN) {
        boolean isTerminal = Boolean.getBoolean("overlap.terminal");
        progress = Progress.start(err, isTerminal ? Progress.Style.BAR : Progress.Style.LINES);
        session.sparkContext().addSparkListener(progress);
      }
    }
    return session;
  }

  private SparkSession start() {
    if (SparkSession.getDefaultSession().isDefined()) {
      return SparkSession.getDefaultSession().get();
    }
    // In cluster mode the log is the driver's own, and the only trace that a failure leaves.
    if (!conf.get("spark.submit.deployMode", "client").equals("cluster")) {
      Configurator.setRootLevel(log == Log.SHOWN ? Level.INFO : Level.OFF);
    }
    ownsSession = true;
    return SparkSession.builder().config(conf).getOrCreate();
  }

  void endProgress() {
    if (progress != null && session != null) {
      progress.close();
      session.sparkContext().removeSparkListener(progress);
      progress = null;
    }
  }

  @Override
  public void close() {
    endProgress();
    if (ownsSession && session != null) {
      session.stop();
    }
    if (maskedLog != null) {
      maskedLog.close();
    }
  }
}

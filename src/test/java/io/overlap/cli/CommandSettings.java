package io.overlap.cli;

import io.overlap.cli.console.CommandSpark;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;

/** Gives tests in other packages the Spark settings of the command line. */
public final class CommandSettings {
  private CommandSettings() {}

  /** The settings of a command that was given each of {@code settings} by {@code --conf}. */
  public static SparkConf with(Map<String, String> settings) {
    var err = new PrintStream(OutputStream.nullOutputStream());
    try (var spark =
        new CommandSpark("overlap", settings, CommandSpark.Log.HIDDEN, err, List.of())) {
      return spark.conf();
    }
  }
}

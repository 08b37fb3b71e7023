package io.overlap.cli.console;

import io.overlap.engine.Result;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.filter.AbstractFilter;
import org.apache.logging.log4j.core.filter.Filterable;
import org.apache.logging.log4j.core.impl.Log4jLogEvent;
import org.apache.logging.log4j.message.SimpleMessage;

/** While it is open, secrets are masked in what Spark and its data sources log in this process. */
final class MaskedLog implements AutoCloseable {
  private final List<Runnable> removals = new ArrayList<>();

  MaskedLog(UnaryOperator<String> mask) {
    if (LogManager.getRootLogger() instanceof Logger root) {
      for (Appender appender : root.getAppenders().values()) {
        if (appender instanceof Filterable filterable) {
          var filter = new Masking(appender, mask);
          filterable.addFilter(filter);
          removals.add(() -> filterable.removeFilter(filter));
        }
      }
    }
  }

  @Override
  public void close() {
    removals.forEach(Runnable::run);
  }

  /** Drops an event that holds a secret, and appends a masked copy in its place. */
  private static final class Masking extends AbstractFilter {
    private final Appender appender;
    private final UnaryOperator<String> mask;

    Masking(Appender appender, UnaryOperator<String> mask) {
      this.appender = appender;
      this.mask = mask;
    }

    @Override
    public Result filter(LogEvent event) {
      var text = new StringWriter().append(event.getMessage().getFormattedMessage());
      if (event.getThrown() != null) {
        event.getThrown().printStackTrace(new PrintWriter(text.append('\n')));
      }
      String masked = mask.apply(text.toString());
      if (masked.equals(text.toString())) {
        return Result.NEUTRAL;
      }
      appender.append(
          Log4jLogEvent.newBuilder()
              .setLoggerName(event.getLoggerName())
              .setLevel(event.getLevel())
              .setTimeMillis(event.getTimeMillis())
              .setMessage(new SimpleMessage(masked))
              .build());
      return Result.DENY;
    }
  }
}

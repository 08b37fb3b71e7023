package io.overlap.sql;

import io.overlap.model.UsageException;
import org.apache.spark.sql.internal.SQLConf;

/** The plug-in's settings in the current session. */
final class Settings {
  static final String ENABLED = "spark.overlap.sql.enabled";
  static final String EXPLAIN = "spark.overlap.sql.explain";

  private Settings() {}

  static boolean isEnabled() {
    return isEnabledIn(SQLConf.get());
  }

  static boolean isEnabledIn(SQLConf conf) {
    return isTrue(conf, ENABLED, true);
  }

  static boolean explains() {
    return isTrue(SQLConf.get(), EXPLAIN, false);
  }

  private static boolean isTrue(SQLConf conf, String name, boolean byDefault) {
    String value = conf.getConfString(name, Boolean.toString(byDefault)).trim();
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new UsageException("%s is '%s'. Set it to true or false.".formatted(name, value));
    }
    return Boolean.parseBoolean(value);
  }
}

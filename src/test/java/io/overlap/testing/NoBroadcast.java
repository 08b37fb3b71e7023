package io.overlap.testing;

import org.apache.spark.SparkConf;

/**
 * Leaves no room to broadcast a filter of over 512 KiB, so that small data takes the large path.
 */
public final class NoBroadcast {
  private static final String SETTING = "spark.driver.maxResultSize";

  private NoBroadcast() {}

  public static void during(Runnable test) {
    SparkConf conf = TestSpark.session().sparkContext().conf();
    conf.set(SETTING, "1m");
    try {
      test.run();
    } finally {
      conf.remove(SETTING);
    }
  }
}

package io.overlap.spark;

import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.SparkSession;

/** A Spark session that may be yet to start, and the storage that can be reached before it does. */
public final class Engine {
  private final Supplier<Configuration> hadoopConfiguration;
  private final Supplier<SparkSession> session;

  private Engine(Supplier<Configuration> hadoopConfiguration, Supplier<SparkSession> session) {
    SparkLine.checkRunning();
    this.hadoopConfiguration = hadoopConfiguration;
    this.session = session;
  }

  public static Engine of(SparkSession session) {
    return new Engine(() -> session.sparkContext().hadoopConfiguration(), () -> session);
  }

  public static Engine onDemand(SparkConf conf, Supplier<SparkSession> session) {
    return new Engine(() -> SparkHadoopUtil.get().newConfiguration(conf), session);
  }

  /** Storage for the driver alone. It starts no Spark, and cannot be sent to a task. */
  public Storage driverStorage() {
    return Storage.onDriver(hadoopConfiguration.get());
  }

  public SparkSession session() {
    return session.get();
  }
}

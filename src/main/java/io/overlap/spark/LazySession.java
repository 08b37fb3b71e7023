package io.overlap.spark;

import io.overlap.spark.storage.Storage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** A Spark session that may start lazily, and access to storage before it starts. */
public final class LazySession {
  /**
   * Marks a context whose session gets no settings after its start. A job on plain files then need
   * not start Spark SQL to ask for them.
   */
  public static final String UNTOUCHED_SESSION = "spark.overlap.untouchedSession";

  /** Marks a context whose session catalog ends with it, so that no result is written there. */
  public static final String TEMPORARY_CATALOG = "spark.overlap.temporaryCatalog";

  private final Supplier<Configuration> hadoopConfiguration;
  private final Supplier<SparkSession> session;

  private LazySession(Supplier<Configuration> hadoopConfiguration, Supplier<SparkSession> session) {
    SparkLine.checkRunning();
    this.hadoopConfiguration = hadoopConfiguration;
    this.session = session;
  }

  public static LazySession of(SparkSession session) {
    return new LazySession(() -> settingsOf(session), () -> session);
  }

  public static LazySession onDemand(SparkConf conf, Supplier<SparkSession> session) {
    return new LazySession(() -> SparkHadoopUtil.get().newConfiguration(conf), session);
  }

  /** A copy of the context's Hadoop settings with the session's own on top, as Spark SQL has. */
  public static Configuration settingsOf(SparkSession session) {
    return session.sparkContext().conf().contains(UNTOUCHED_SESSION)
        ? new Configuration(session.sparkContext().hadoopConfiguration())
        : session.sessionState().newHadoopConf();
  }

  /** The session's SQL settings, to be read. For an untouched session this starts no Spark SQL. */
  public static SQLConf sqlSettingsOf(SparkSession session) {
    SparkConf conf = session.sparkContext().conf();
    if (!conf.contains(UNTOUCHED_SESSION)) {
      return session.sessionState().conf();
    }
    var settings = new SQLConf();
    Stream.of(conf.getAll()).forEach(setting -> settings.setConfString(setting._1(), setting._2()));
    return settings;
  }

  /** Storage for the driver alone. It starts no Spark, and cannot be sent to a task. */
  public Storage driverStorage() {
    return Storage.onDriver(hadoopConfiguration.get());
  }

  /**
   * Has the session read {@code location} anew where it has cached it, as it does after a write of
   * its own. An untouched session has cached nothing.
   */
  public void refresh(String location) {
    if (!session().sparkContext().conf().contains(UNTOUCHED_SESSION)) {
      session().catalog().refreshByPath(driverStorage().resolve(location).toString());
    }
  }

  public SparkSession session() {
    return session.get();
  }
}

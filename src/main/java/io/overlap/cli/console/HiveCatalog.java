package io.overlap.cli.console;

import io.overlap.spark.LazySession;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;

/** Lets a command's own session find Hive tables, as {@code spark-sql} does. */
final class HiveCatalog {
  private static final String CATALOG = "spark.sql.catalogImplementation";
  private static final String DATABASE = "javax.jdo.option.ConnectionURL";
  private static final String DERBY_LOG = "derby.stream.error.file";

  private HiveCatalog() {}

  /** Chooses Hive's catalog if this Spark has it and the user has chosen none. */
  static void enable(SparkConf conf, Path scratch) {
    if (has("org/apache/spark/sql/hive/HiveSessionStateBuilder.class")
        && has("org/apache/hadoop/hive/conf/HiveConf.class")) {
      conf.setIfMissing(CATALOG, "hive");
    }
    if (!conf.get(CATALOG, "").equals("hive")) {
      conf.set(LazySession.TEMPORARY_CATALOG, "true");
      return;
    }
    // With no metastore, Hive would make an empty one, and Derby would write its log, in the
    // working folder.
    System.getProperties().putIfAbsent(DERBY_LOG, scratch.resolve("derby.log").toString());
    if (!hasMetastore(conf)) {
      conf.set(LazySession.TEMPORARY_CATALOG, "true");
      conf.set(
          "spark.hadoop." + DATABASE,
          "jdbc:derby:;databaseName=%s;create=true".formatted(scratch.resolve("metastore_db")));
      conf.setIfMissing("spark.sql.warehouse.dir", scratch.resolve("warehouse").toUri().toString());
    }
  }

  private static boolean hasMetastore(SparkConf conf) {
    Configuration settings = SparkHadoopUtil.get().newConfiguration(conf);
    settings.addResource("hive-site.xml");
    return Files.isDirectory(Path.of(System.getProperty("derby.system.home", ""), "metastore_db"))
        || Stream.of(DATABASE, "hive.metastore.uris")
            .anyMatch(
                name ->
                    !settings.get(name, "").isBlank()
                        || conf.contains(name)
                        || System.getProperty(name) != null);
  }

  private static boolean has(String resource) {
    return Thread.currentThread().getContextClassLoader().getResource(resource) != null;
  }
}

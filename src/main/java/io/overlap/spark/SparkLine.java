package io.overlap.spark;

import io.overlap.model.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;
import org.apache.spark.package$;
import scala.util.Properties$;

/**
 * The releases of Spark that one jar links against: 3.5 with Scala 2.12, or every 4.x.
 *
 * @param spark a version, such as 3.5.5
 * @param scala Scala's binary version, such as 2.12
 */
public record SparkLine(String spark, String scala) {
  // The Hadoop of Spark 3 calls Subject.getSubject, which throws from this release on.
  private static final int JAVA_WITHOUT_GET_SUBJECT = 23;

  /** Refuses a Spark on which this jar would fail to link, at some point in the middle of a job. */
  public static void checkRunning() {
    String scala = Properties$.MODULE$.versionNumberString();
    var build = new Properties();
    try (InputStream in = SparkLine.class.getResourceAsStream("build.properties")) {
      build.load(in);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    var running = new SparkLine(package$.MODULE$.SPARK_VERSION(), firstTwoNumbers(scala));
    new SparkLine(build.getProperty("spark"), build.getProperty("scala")).checkRunsOn(running);
    running.checkRunsOnJava(Runtime.version().feature());
  }

  void checkRunsOnJava(int java) {
    if (spark.startsWith("3.") && java >= JAVA_WITHOUT_GET_SUBJECT) {
      throw new UsageException(
          "Spark %s does not run on Java %d. Set JAVA_HOME to Java 17, or use Overlap for Spark 4."
              .formatted(spark, java));
    }
  }

  void checkRunsOn(SparkLine running) {
    if (!name().equals(running.name())) {
      throw new UsageException(
          "This jar is for %s, and this is Spark %s with Scala %s. %s"
              .formatted(name(), running.spark, running.scala, running.remedy()));
    }
  }

  private String name() {
    return "Spark %s with Scala %s"
        .formatted(spark.startsWith("4.") ? "4" : firstTwoNumbers(spark), scala);
  }

  private String remedy() {
    if (spark.startsWith("4.")) {
      return "Use overlap.jar, which 'mvn package' builds.";
    }
    if (!spark.startsWith("3.5.")) {
      return "Overlap runs on Spark 3.5 and 4.";
    }
    return "Use overlap-spark3.jar, which 'mvn -Pspark3%s package' builds."
        .formatted(scala.equals("2.12") ? "" : " -Dscala.binary.version=" + scala);
  }

  private static String firstTwoNumbers(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }
}

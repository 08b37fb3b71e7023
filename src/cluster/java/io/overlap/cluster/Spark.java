package io.overlap.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A real distribution of Spark, and the jar that is built for it. */
enum Spark {
  FOUR("4.1.2", "overlap.jar", "mvn package"),
  THREE("3.5.5", "overlap-spark3.jar", "mvn -Pspark3 -DskipTests package");

  /**
   * Short runs spend more time in the optimizing compiler than it saves them. The collector must be
   * the one that the files in conf/ name.
   */
  static final String QUICK_JVM =
      "-XX:TieredStopAtLevel=1 -XX:+UseParallelGC -XX:+UseTransparentHugePages -Xlog:cds*=off,pagesize*=off";

  private final String version;
  private final String jarName;
  private final String build;

  Spark(String version, String jarName, String build) {
    this.version = version;
    this.jarName = jarName;
    this.build = build;
  }

  Path jar() {
    Path jar = Path.of("target", jarName).toAbsolutePath();
    assertThat(jar).as("Run '%s' first.", build).exists();
    return jar;
  }

  /** SPARK_HOME if that is of this line, and otherwise the tested version, installed on demand. */
  Path home() throws Exception {
    String given = System.getenv("SPARK_HOME");
    if (given != null && isOfThisLine(Path.of(given))) {
      return Path.of(given).toAbsolutePath();
    }
    return Installed.fetched(version);
  }

  /** PYSPARK_PYTHON, or else a Python with all that PySpark needs, installed on demand. */
  static Path interpreter() throws Exception {
    String given = System.getenv("PYSPARK_PYTHON");
    return given != null ? Path.of(given) : Installed.fetched("python");
  }

  /** Plain Python, which can import this Spark's {@code pyspark}. */
  ProcessBuilder python(String... arguments) throws Exception {
    ProcessBuilder builder =
        process(
            Stream.concat(Stream.of(interpreter() + ""), Stream.of(arguments))
                .toArray(String[]::new));
    try (Stream<Path> archives = Files.list(home().resolve("python/lib"))) {
      builder.environment().put("PYTHONPATH", archives.map(Path::toString).collect(joining(":")));
    }
    return builder;
  }

  /** {@code command} with this Spark, on loopback, and with no settings of the user's. */
  ProcessBuilder process(String... command) throws Exception {
    ProcessBuilder builder = plainProcess(command);
    String archive = " '-XX:SharedArchiveFile=" + Installed.classArchive(this) + "'";
    builder.environment().put("JAVA_TOOL_OPTIONS", QUICK_JVM + archive);
    return builder;
  }

  /** {@code command} with this Spark, on loopback, and with no archive of classes. */
  ProcessBuilder plainProcess(String... command) throws Exception {
    Path noSettings = Files.createDirectories(Child.root().resolve("no-conf"));
    var builder = new ProcessBuilder(command);
    builder.environment().keySet().removeIf(name -> name.matches("(SPARK|HADOOP|YARN|AWS)_.*"));
    builder.environment().put("SPARK_HOME", home().toString());
    builder.environment().put("SPARK_CONF_DIR", noSettings.toString());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("JAVA_TOOL_OPTIONS", QUICK_JVM);
    return builder;
  }

  private boolean isOfThisLine(Path home) throws Exception {
    String core = "spark-core_.*-" + version.charAt(0) + "\\..*";
    try (Stream<Path> jars = Files.list(home.resolve("jars"))) {
      return jars.anyMatch(jar -> jar.getFileName().toString().matches(core));
    }
  }
}

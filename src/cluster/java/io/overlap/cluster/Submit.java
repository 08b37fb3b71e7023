package io.overlap.cluster;

import io.overlap.cluster.remote.FaultyFiles;
import io.overlap.cluster.remote.Mailbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;

/**
 * One call of {@code spark-submit}, with its file from conf/, small processes and long timeouts.
 */
final class Submit {
  private final Spark spark;
  private final Path folder;
  private final Path defaults;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Map<String, String> environment = new HashMap<>();
  private List<String> wrapper = List.of();
  private Path jar;

  Submit(Spark spark, String master, Path folder) throws IOException {
    this.spark = spark;
    this.folder = folder;
    jar = spark.jar();
    String kind = master.startsWith("spark:") ? "standalone" : master.replaceFirst("\\[.*", "");
    defaults = Path.of("conf", kind + ".conf").toAbsolutePath();
    set("spark.master", master);
    set("spark.jars", packRemoteClasses());
    set("spark.ui.enabled", false);
    set("spark.driver.memory", "1g");
    set("spark.executor.memory", "768m");
    set("spark.executor.cores", 1);
    set("spark.cores.max", 2);
    set("spark.locality.wait", 0);
    set("spark.network.timeout", "600s");
    set("spark.sql.shuffle.partitions", 2);
  }

  Submit set(String name, Object value) {
    settings.put(name, value.toString());
    return this;
  }

  Submit unset(String name) {
    settings.remove(name);
    return this;
  }

  Submit withEnvironment(String name, Object value) {
    environment.put(name, value.toString());
    return this;
  }

  /** Adds to the application's jars. */
  Submit withJars(String more) {
    return set("spark.jars", settings.get("spark.jars") + "," + more);
  }

  Submit withKryo() {
    return set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
  }

  Submit inClusterMode() {
    return set("spark.submit.deployMode", "cluster");
  }

  /** Makes {@code faulty://} known, with its faults armed in the folder of this call. */
  Submit withFaults() {
    return set("spark.hadoop.fs.faulty.impl", FaultyFiles.class.getName())
        .set("spark.hadoop." + FaultyFiles.FOLDER, folder);
  }

  Submit withJar(Path other) {
    jar = other;
    return this;
  }

  /** Has {@code command} start spark-submit, which it is given as further arguments. */
  Submit under(String... command) {
    wrapper = List.of(command);
    return this;
  }

  /** Runs the jar's own main class. */
  Child command(Object... arguments) throws Exception {
    return start(List.of(), arguments);
  }

  /** Runs one of Spark's own main classes. */
  Child server(String mainClass) throws Exception {
    return withJar(Path.of("spark-internal")).start(List.of("--class", mainClass));
  }

  /** Starts an application that takes commands until it is closed. */
  Application application() throws Exception {
    Path mailbox = Files.createTempDirectory(folder, "mailbox-");
    List<String> main = List.of("--class", Mailbox.class.getName());
    return new Application(start(main, mailbox, ProcessHandle.current().pid()), mailbox);
  }

  private Child start(List<String> options, Object... arguments) throws Exception {
    List<String> command = new ArrayList<>(wrapper);
    command.add(spark.home().resolve("bin/spark-submit").toString());
    settings.forEach((name, value) -> command.addAll(List.of("--conf", name + "=" + value)));
    if (spark == Spark.FOUR) {
      command.add("--load-spark-defaults");
    }
    command.addAll(List.of("--properties-file", defaults.toString()));
    command.addAll(options);
    command.add(jar.toString());
    Stream.of(arguments).forEach(argument -> command.add(argument.toString()));
    ProcessBuilder process = spark.process(command.toArray(String[]::new));
    process.environment().putAll(environment);
    return new Child(process, folder);
  }

  private Path packRemoteClasses() throws IOException {
    Path classes = Path.of("target", "test-classes");
    Path packed = Files.createTempFile(folder, "remote-", ".jar");
    try (var out = new JarOutputStream(Files.newOutputStream(packed));
        Stream<Path> files = Files.list(classes.resolve("io/overlap/cluster/remote"))) {
      for (Path file : files.toList()) {
        out.putNextEntry(new JarEntry(classes.relativize(file).toString()));
        Files.copy(file, out);
      }
    }
    return packed;
  }
}

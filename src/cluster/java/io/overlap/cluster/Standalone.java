package io.overlap.cluster;

import java.nio.file.Path;

/** A master and two workers, run by {@code scripts/cluster} until this process closes its stdin. */
final class Standalone implements AutoCloseable {
  private final Spark spark;
  private final Path folder;
  private final Child script;
  private final String master;

  Standalone(Spark spark) throws Exception {
    this.spark = spark;
    folder = Child.folder("standalone");
    ProcessBuilder process = spark.process(Path.of("scripts/cluster").toAbsolutePath() + "", "cat");
    process.environment().put("CLUSTER_DIR", folder.toString());
    script = new Child(process, folder);
    master = script.awaitLog("spark://[\\d.:]+(?=,)");
  }

  Path folder() {
    return folder;
  }

  Submit submit() throws Exception {
    return new Submit(spark, master, folder).set("spark.master.rest.enabled", false);
  }

  @Override
  public void close() throws Exception {
    try (script) {
      script.process().getOutputStream().close();
      script.exitCode();
    }
  }
}

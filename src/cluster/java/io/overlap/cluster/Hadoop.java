package io.overlap.cluster;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** HDFS and YARN in this process, on loopback. YARN's containers are processes of their own. */
final class Hadoop implements AutoCloseable {
  private final Path folder = Child.folder("hadoop");
  private final Path settingsFolder = Files.createDirectory(folder.resolve("conf"));
  private final MiniDFSCluster hdfs;
  private final MiniYARNCluster yarn;

  Hadoop() throws Exception {
    System.setProperty("test.build.data", folder.toString());
    var storage = new Configuration();
    storage.setBoolean("dfs.namenode.edits.noeditlogchannelflush", true);
    hdfs = new MiniDFSCluster.Builder(storage, folder.resolve("hdfs").toFile()).build();
    hdfs.waitActive();

    yarn = new MiniYARNCluster(folder.getFileName() + "-yarn", 1, 1, 1);
    yarn.init(yarnSettings());
    yarn.start();
    Await.until(
        () -> !yarn.getConfig().get(YarnConfiguration.RM_ADDRESS).endsWith(":0"),
        () -> "the resource manager");
    writeClientSettings();
  }

  Path folder() {
    return folder;
  }

  String root() {
    return hdfs.getURI().toString();
  }

  FileSystem files() throws IOException {
    return hdfs.getFileSystem();
  }

  Submit submit(Spark spark) throws Exception {
    Submit submit =
        new Submit(spark, "yarn", folder)
            .withEnvironment("HADOOP_CONF_DIR", settingsFolder)
            .set("spark.yarn.jars", "local:" + spark.home() + "/jars/*")
            .set("spark.scheduler.minRegisteredResourcesRatio", 0)
            .set("spark.executor.instances", 2);
    for (String container : new String[] {"spark.yarn.appMasterEnv.", "spark.executorEnv."}) {
      submit.set(container + "JAVA_HOME", System.getProperty("java.home"));
      submit.set(container + "JAVA_TOOL_OPTIONS", Spark.QUICK_JVM);
      submit.set(container + "SPARK_LOCAL_IP", "127.0.0.1");
    }
    return submit;
  }

  @Override
  public void close() {
    try (hdfs) {
      yarn.stop();
    }
  }

  private YarnConfiguration yarnSettings() {
    var settings = new YarnConfiguration();
    settings.set(FileSystem.FS_DEFAULT_NAME_KEY, root());
    settings.set(YarnConfiguration.RM_BIND_HOST, "127.0.0.1");
    settings.set(YarnConfiguration.NM_BIND_HOST, "127.0.0.1");
    settings.setBoolean(YarnConfiguration.NM_DISK_HEALTH_CHECK_ENABLE, false);
    settings.setFloat(YarnConfiguration.NM_MAX_PER_DISK_UTILIZATION_PERCENTAGE, 100);
    settings.setInt(YarnConfiguration.YARN_MINICLUSTER_NM_PMEM_MB, 16 << 10);
    settings.setInt(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 100);
    String scheduler = "yarn.scheduler.capacity.";
    settings.set(scheduler + "root.queues", "default");
    settings.setInt(scheduler + "root.default.capacity", 100);
    settings.setFloat(scheduler + "maximum-am-resource-percent", 1);
    return settings;
  }

  private void writeClientSettings() throws IOException {
    var client = new Configuration(false);
    client.set(FileSystem.FS_DEFAULT_NAME_KEY, root());
    client.setInt("dfs.replication", 1);
    yarn.getConfig().getValByRegex("^yarn\\.resourcemanager\\..*address$").forEach(client::set);
    try (OutputStream out = Files.newOutputStream(settingsFolder.resolve("core-site.xml"))) {
      client.writeXml(out);
    }
    Files.copy(settingsFolder.resolve("core-site.xml"), settingsFolder.resolve("yarn-site.xml"));
  }
}

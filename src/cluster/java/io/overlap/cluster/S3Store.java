package io.overlap.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** SeaweedFS on loopback, with one bucket. The program is {@code weed} on the PATH. */
final class S3Store implements AutoCloseable {
  static final String ROOT = "s3a://test";

  private static final String KEY = "overlap";
  private static final List<String> SERVERS = List.of("master", "volume", "filer", "s3");

  private final Path folder = Child.folder("s3");
  private final List<Integer> ports = freePorts(2 * SERVERS.size());
  private final Child server;

  S3Store() throws Exception {
    Path users =
        Files.writeString(
            folder.resolve("users.json"),
            """
            {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
              "credentials": [{"accessKey": "%s", "secretKey": "%<s"}]}]}
            """
                .formatted(KEY));
    List<String> command =
        new ArrayList<>(
            List.of(
                "weed",
                "server",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-dir=" + folder,
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=64",
                "-volume.minFreeSpace=0",
                "-s3",
                "-s3.ip.bind=127.0.0.1",
                "-s3.port.iceberg=0",
                "-s3.config=" + users));
    for (int i = 0; i < SERVERS.size(); i++) {
      command.add("-%s.port=%d".formatted(SERVERS.get(i), ports.get(i)));
      command.add("-%s.port.grpc=%d".formatted(SERVERS.get(i), ports.get(SERVERS.size() + i)));
    }
    server = new Child(new ProcessBuilder(command), folder);
    server.await(() -> status("GET", address("s3") + "/status") == 200);
    server.await(() -> status("POST", address("filer") + "/buckets/test/") == 201);
  }

  /** Everything is named, so that the client never looks for a region or for credentials. */
  Submit configure(Submit submit) {
    String jars = Path.of("target", "s3-jars").toAbsolutePath() + "/*";
    String s3a = "spark.hadoop.fs.s3a.";
    return submit
        .withEnvironment("AWS_EC2_METADATA_DISABLED", true)
        .set("spark.executorEnv.AWS_EC2_METADATA_DISABLED", true)
        .set("spark.driver.extraClassPath", jars)
        .set("spark.executor.extraClassPath", jars)
        .set(s3a + "endpoint", address("s3"))
        .set(s3a + "endpoint.region", "us-east-1")
        .set(s3a + "path.style.access", true)
        // SeaweedFS refuses to copy a multipart object under the ETag that S3A gives for it.
        .set(s3a + "change.detection.mode", "none")
        .set(
            s3a + "aws.credentials.provider",
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider")
        .set(s3a + "access.key", KEY)
        .set(s3a + "secret.key", KEY);
  }

  @Override
  public void close() {
    server.close();
  }

  private String address(String name) {
    return "http://127.0.0.1:" + ports.get(SERVERS.indexOf(name));
  }

  private static int status(String method, String address) throws InterruptedException {
    var request =
        HttpRequest.newBuilder(URI.create(address))
            .method(method, HttpRequest.BodyPublishers.noBody());
    try {
      return HttpClient.newHttpClient()
          .send(request.build(), BodyHandlers.discarding())
          .statusCode();
    } catch (IOException notYetListening) {
      return 0;
    }
  }

  private static List<Integer> freePorts(int count) throws IOException {
    if (count == 0) {
      return new ArrayList<>();
    }
    try (var held = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      List<Integer> ports = freePorts(count - 1);
      ports.add(held.getLocalPort());
      return ports;
    }
  }
}

package io.overlap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A Bash script that has run in a folder, with its scratch and cache files below that. */
record Shell(int exitCode, String out, String err) {
  static Shell run(Path folder, String script) throws IOException, InterruptedException {
    Path err = folder.resolve("stderr");
    var builder =
        new ProcessBuilder("bash", "-o", "pipefail", "-c", script)
            .directory(folder.toFile())
            .redirectError(err.toFile());
    var environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("OVERLAP_"));
    environment.put("TMPDIR", Files.createDirectories(folder.resolve("scratch")).toString());
    environment.put("XDG_CACHE_HOME", folder.resolve("cache").toString());
    Process process = builder.start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Shell(process.waitFor(), out, Files.readString(err));
  }
}

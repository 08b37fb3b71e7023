package io.overlap.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.overlap.cli.Main;
import io.overlap.spark.LazySession;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;

/** The real command line, run inside the test's process on the shared Spark. */
public final class Cli {
  private final int exitCode;
  private final byte[] out;
  private final String err;

  private Cli(int exitCode, byte[] out, String err) {
    this.exitCode = exitCode;
    this.out = out;
    this.err = err;
  }

  /** Runs a command. Each argument stands for its text, and a collection for its elements. */
  public static Cli run(Object... arguments) {
    String[] words =
        Arrays.stream(arguments)
            .flatMap(one -> one instanceof Collection<?> many ? many.stream() : Stream.of(one))
            .map(Object::toString)
            .toArray(String[]::new);
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    SparkConf conf = TestSpark.session().sparkContext().conf();
    conf.set(LazySession.UNTOUCHED_SESSION, "true");
    try {
      int exitCode = Main.run(words, out, new PrintStream(err, true, UTF_8));
      return new Cli(exitCode, out.toByteArray(), err.toString(UTF_8));
    } finally {
      conf.remove(LazySession.UNTOUCHED_SESSION);
    }
  }

  /** Runs a command that must succeed. */
  public static Cli ok(Object... arguments) {
    Cli ran = run(arguments);
    assertThat(ran.exitCode).as(ran.err).isZero();
    return ran;
  }

  /** Runs a command that must end with {@code exitCode} and print no result; returns stderr. */
  public static String fails(int exitCode, Object... arguments) {
    Cli ran = run(arguments);
    assertThat(ran.exitCode).as(ran.err).isEqualTo(exitCode);
    assertThat(ran.out).isEmpty();
    assertThat(ran.err).doesNotContain("\tat ");
    return ran.err;
  }

  /** Writes {@code text} to a new file, and its folders, under {@code folder}. */
  public static Path file(Path folder, String name, String text) {
    return file(folder, name, text.getBytes(UTF_8));
  }

  public static Path file(Path folder, String name, byte[] bytes) {
    try {
      Path file = folder.resolve(name);
      Files.createDirectories(file.getParent());
      return Files.write(file, bytes);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public static JsonNode json(Path file) {
    try {
      return new ObjectMapper().readTree(file.toFile());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The lines of a folder's {@code part-*} files, in the order of their names. */
  public static List<String> partLines(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      List<String> lines = new ArrayList<>();
      for (Path file : files.sorted().toList()) {
        if (file.getFileName().toString().startsWith("part-")) {
          lines.addAll(Files.readAllLines(file));
        }
      }
      return lines;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public int exitCode() {
    return exitCode;
  }

  public byte[] outBytes() {
    return out.clone();
  }

  public String out() {
    return new String(out, UTF_8);
  }

  public List<String> lines() {
    return out().lines().toList();
  }

  public String err() {
    return err;
  }
}

package io.overlap.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A search of files' bytes. */
public final class Copies {
  private Copies() {}

  /** The files at or under {@code top}, hidden ones included, that hold the ASCII {@code text}. */
  public static List<Path> of(String text, Path top) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> all = Files.walk(top)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, ISO_8859_1).contains(text)) {
          found.add(file);
        }
      }
    }
    return found;
  }
}

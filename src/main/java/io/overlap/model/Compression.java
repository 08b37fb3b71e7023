package io.overlap.model;

import java.util.Locale;

/** How a file's bytes are compressed. */
public enum Compression {
  /** Not compressed. */
  NONE(""),
  /** gzip, as {@code .gz}. */
  GZIP(".gz"),
  /** bzip2, as {@code .bz2}. */
  BZIP2(".bz2"),
  /** Zstandard, as {@code .zst}. */
  ZSTD(".zst");

  private final String suffix;

  Compression(String suffix) {
    this.suffix = suffix;
  }

  /** The end of a file's name, with its dot; empty for {@link #NONE}. */
  public String suffix() {
    return suffix;
  }

  /** Internal: what the suffix of {@code fileName} says, in any letter case. */
  public static Compression of(String fileName) {
    String name = fileName.toLowerCase(Locale.ROOT);
    for (Compression compression : values()) {
      if (compression != NONE && name.endsWith(compression.suffix)) {
        return compression;
      }
    }
    return NONE;
  }

  /** Internal: {@code fileName} in lower case, less its compression suffix. */
  public static String plainName(String fileName) {
    String name = fileName.toLowerCase(Locale.ROOT);
    return name.substring(0, name.length() - of(name).suffix.length());
  }
}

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
  ZSTD(".zst"),
  /** xz, as {@code .xz}. */
  XZ(".xz"),
  /** A zlib stream, as {@code .deflate}, which is Hadoop's default codec. */
  DEFLATE(".deflate"),
  /** Snappy, as {@code .snappy}. It is written in Hadoop's blocks, and read in frames too. */
  SNAPPY(".snappy"),
  /** LZ4, as {@code .lz4}. It is written in Hadoop's blocks, and read in frames too. */
  LZ4(".lz4");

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
    String name = usualSpelling(fileName);
    for (Compression compression : values()) {
      if (compression != NONE && name.endsWith(compression.suffix)) {
        return compression;
      }
    }
    return NONE;
  }

  /** Internal: {@code fileName} in lower case, less its compression suffix. */
  public static String plainName(String fileName) {
    String name = usualSpelling(fileName);
    return name.substring(0, name.length() - of(name).suffix.length());
  }

  private static String usualSpelling(String fileName) {
    String name = fileName.toLowerCase(Locale.ROOT);
    return name.endsWith(".zstd") ? name.substring(0, name.length() - 1) : name;
  }
}

package io.overlap.model;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** How a result is written. */
public enum OutputFormat {
  /** A key a line. */
  TEXT(".txt"),
  /** RFC 4180, with a header. */
  CSV(".csv"),
  /** CSV for spreadsheets: with a BOM, and no cell that can become a formula. */
  CSV_EXCEL(".csv"),
  /** Tab-separated values with a header, quoted as CSV is. */
  TSV(".tsv", ".tab"),
  /** A JSON object a line. */
  JSONL(".jsonl", ".ndjson", ".json"),
  /** Apache Parquet. */
  PARQUET(".parquet", ".pq", ".parq"),
  /** Apache ORC. */
  ORC(".orc"),
  /** A portable Roaring bitmap of unsigned 32-bit values. */
  ROARING(".roaring"),
  /** A portable Roaring bitmap of 64-bit values. */
  ROARING64(".roaring64");

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> suffixes;

  OutputFormat(String... suffixes) {
    this.suffixes = List.of(suffixes);
  }

  /** The end of a file's name, with its dot. */
  public String suffix() {
    return suffixes.get(0);
  }

  /**
   * Internal: the format that the suffix of {@code fileName} says, beneath any compression suffix.
   */
  public static Optional<OutputFormat> of(String fileName) {
    String name = Compression.plainName(fileName);
    return Arrays.stream(values())
        .filter(format -> format.suffixes.stream().anyMatch(name::endsWith))
        .findFirst();
  }

  /** The name that {@code --output-format} takes. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

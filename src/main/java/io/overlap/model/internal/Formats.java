package io.overlap.model.internal;

import static java.util.stream.Collectors.joining;

import io.overlap.model.Compression;
import io.overlap.model.OutputFormat;
import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The names of the formats that Overlap knows. Any other name is a Spark data source's. */
public final class Formats {
  /** A key a line. */
  public static final String TEXT = "text";

  /** RFC 4180, with commas, semicolons, tabs or bars. */
  public static final String CSV = "csv";

  /** Read like CSV, but the tab is preferred wherever the delimiter is ambiguous. */
  public static final String TSV = "tsv";

  /** A JSON object a line. */
  public static final String JSONL = "jsonl";

  /** Apache Parquet. */
  public static final String PARQUET = "parquet";

  /** Apache ORC. */
  public static final String ORC = "orc";

  /** Apache Avro, which Spark reads once spark-avro is on its class path. */
  public static final String AVRO = "avro";

  /** A database's table. */
  public static final String JDBC = "jdbc";

  /** A table or view in Spark's catalog. */
  public static final String TABLE = "table";

  /** A Dataset that a program passes in. */
  public static final String DATASET = "dataset";

  /** Raw unsigned 32-bit integers, little-endian. */
  public static final String U32LE = "u32le";

  /** Raw signed 64-bit integers, little-endian. */
  public static final String I64LE = "i64le";

  /** A portable 32-bit Roaring bitmap. */
  public static final String ROARING = "roaring";

  /** A portable 64-bit Roaring bitmap. */
  public static final String ROARING64 = "roaring64";

  /** An option of CSV and TSV: with the value {@code none}, quotes are plain text. */
  public static final String QUOTE_OPTION = "quote";

  /** An option of CSV and TSV: with a backslash as its value, that escapes a quote in quotes. */
  public static final String ESCAPE_OPTION = "escape";

  private static final Set<String> SUFFIXES =
      Set.of(TEXT, CSV, TSV, JSONL, PARQUET, ORC, U32LE, I64LE, ROARING, ROARING64);

  private Formats() {}

  /** The format that a file's suffix names, in any letter case and before any compression's. */
  public static Optional<String> ofFile(String fileName) {
    String name = Compression.plainName(fileName);
    int dot = name.lastIndexOf('.');
    return Optional.of(canonical(name.substring(dot + 1)))
        .filter(suffix -> dot >= 0 && (SUFFIXES.contains(suffix) || suffix.equals(AVRO)));
  }

  /** Whether {@code format} is a format of files that needs no further jar. */
  public static boolean isFileFormat(String format) {
    return SUFFIXES.contains(format);
  }

  /** The format of which {@code name} is another spelling, or else {@code name}. */
  public static String canonical(String name) {
    return switch (name) {
      case "txt" -> TEXT;
      case "tab" -> TSV;
      case "json", "ndjson" -> JSONL;
      case "pq", "parq" -> PARQUET;
      default -> name;
    };
  }

  /** Refuses an {@code --output-format} that is none of Overlap's own, with a further sentence. */
  public static UsageException unknownOutput(String name, String advice) {
    return new UsageException(
        "Cannot write the format %s. Give %s, or the name of a Spark data source. %s"
            .formatted(
                Printable.excerpt(name),
                Stream.of(OutputFormat.values()).map(Object::toString).collect(joining(", ")),
                advice));
  }

  /** Whether it is Parquet or ORC, which compress inside the file. */
  public static boolean isColumnar(OutputFormat format) {
    return format == OutputFormat.PARQUET || format == OutputFormat.ORC;
  }

  /** Whether it is a Roaring bitmap, which holds distinct integers in one file. */
  public static boolean isBitmap(OutputFormat format) {
    return format == OutputFormat.ROARING || format == OutputFormat.ROARING64;
  }

  /**
   * Checks that {@code format} can hold {@code value}.
   *
   * @param destination what is being written, for the message
   * @throws UsageException if it cannot
   */
  public static void requireRoomFor(RoaringFormat format, long value, String destination) {
    if (format == RoaringFormat.ROARING && value >>> Integer.SIZE != 0) {
      throw new UsageException(
          "Cannot write "
              + destination
              + ": the value "
              + value
              + " does not fit the roaring format, which holds 0 to 4294967295."
              + " Use the roaring64 format, or a name that ends in .roaring64.");
    }
  }
}

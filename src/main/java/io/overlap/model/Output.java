package io.overlap.model;

import io.overlap.model.internal.Formats;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a result goes, and in what form. Immutable: each {@code with} returns a copy. */
public final class Output implements Cloneable {
  private static final Pattern UNWRITABLE =
      Pattern.compile(
          "\\.(avro|arrow|feather|xml|psv|sqlite|pkl|pickle|u32le|i64le|7z|br|gzip|lzma|lzo|rar|tar|tgz|zip)$");

  private final @Nullable String location;
  private final @Nullable OutputStream stream;
  private @Nullable String table;
  private @Nullable OutputFormat format;
  private @Nullable String dataSource;
  private @Nullable Compression compression;
  private List<String> partitionColumns = List.of();
  private boolean oneFileByAnyName;
  private boolean sorted;
  private boolean overwrite;

  private Output(@Nullable String location, @Nullable OutputStream stream) {
    this.location = location;
    this.stream = stream;
  }

  /** Nowhere: the result is only counted. */
  public static Output countOnly() {
    return new Output(null, null);
  }

  /**
   * A stream, which is flushed and left open. Nothing is written before the whole result is known.
   * If the stream throws {@link java.nio.channels.ClosedChannelException}, writing ends quietly.
   */
  public static Output to(OutputStream stream) {
    return new Output(null, stream);
  }

  /**
   * A folder of parts on any Hadoop file system, or one file if the name ends in the suffix of a
   * format or a compression. The suffix of a format that cannot be written, such as {@code .avro},
   * is refused.
   */
  public static Output to(String location) {
    if (UNWRITABLE.matcher(Compression.plainName(location)).find()) {
      throw new UsageException(
          ("The format that %s names cannot be written. End the name in .txt, .csv, .tsv, .jsonl,"
                  + " .parquet or .orc, or in a slash for a folder.")
              .formatted(location));
    }
    return named(location);
  }

  private static Output named(String location) {
    if (location.isEmpty()) {
      throw new UsageException("The output's name is empty. Give a folder or a file.");
    }
    Output output = new Output(location, null);
    if (output.isOneFile()) {
      output.format = OutputFormat.of(location).orElse(null);
      output.compression = Compression.of(location);
    }
    if (output.format != null && Formats.isColumnar(output.format)) {
      output.compression = null;
    }
    return output;
  }

  /**
   * One file on any Hadoop file system, whatever its name ends in. A known suffix still sets the
   * format and compression.
   */
  public static Output toFile(String location) {
    return named(location).with(copy -> copy.oneFileByAnyName = true);
  }

  /**
   * A table in one of the session's catalogs, named as in SQL. A new one has the catalog's default
   * format. {@link #withOverwrite} replaces the rows of an existing one, and keeps its definition.
   */
  public static Output toTable(String name) {
    if (name.isBlank()) {
      throw new UsageException("The table's name is empty. Give [CATALOG.][DATABASE.]TABLE.");
    }
    return countOnly().with(copy -> copy.table = name);
  }

  /** Sets the format. By default it is what a file's name says, or else what suits the result. */
  public Output withFormat(OutputFormat chosen) {
    if (table != null && !Formats.isColumnar(chosen)) {
      throw new UsageException(
          "A table cannot be written as %s. Give parquet, orc, or a data source such as delta."
              .formatted(chosen));
    }
    Optional<OutputFormat> named = location().flatMap(OutputFormat::of);
    if (named.isPresent() && !named.get().suffix().equals(chosen.suffix())) {
      throw contradiction("--output-format " + chosen, chosen.suffix());
    }
    return with(
        copy -> {
          copy.format = chosen;
          copy.dataSource = null;
        });
  }

  /**
   * Sets the format by the name that {@code --output-format} takes: an {@link OutputFormat}'s, or
   * for a folder or a table that of a Spark data source, such as {@code avro} or {@code delta}.
   */
  public Output withFormatName(String name) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    for (OutputFormat known : OutputFormat.values()) {
      if (known.toString().equals(Formats.canonical(lowerCase).replace('_', '-'))) {
        return withFormat(known);
      }
    }
    if (!takesParts()) {
      throw Formats.unknownOutput(name, "Such a source needs a folder in -o, or --output-table.");
    }
    if (compression != null) {
      throw compressedBySpark();
    }
    return with(
        copy -> {
          copy.format = null;
          // A source may also be named by its class.
          copy.dataSource = name.contains(".") ? name : lowerCase;
        });
  }

  /** Sets the compression. By default it is what a file's name says, or else the format's own. */
  public Output withCompression(Compression chosen) {
    if (isWrittenBySpark()) {
      throw compressedBySpark();
    }
    if (location == null) {
      throw new UsageException(
          "--compression needs -o. To compress stdout, pipe it to a compressor.");
    }
    boolean insideFile = format != null && Formats.isColumnar(format);
    if (isOneFile() && !insideFile && chosen != Compression.of(location)) {
      throw contradiction(
          "--compression " + chosen.name().toLowerCase(Locale.ROOT),
          (format == null ? OutputFormat.TEXT : format).suffix() + chosen.suffix());
    }
    return with(copy -> copy.compression = chosen);
  }

  /** Partitions a folder, or a new table, by these columns. By default there are none. */
  public Output withPartitionColumns(List<String> columns) {
    if (!columns.isEmpty() && !takesParts()) {
      throw new UsageException("--partition-by needs a folder to write to. Give one with -o.");
    }
    return with(copy -> copy.partitionColumns = List.copyOf(columns));
  }

  /**
   * Internal: the same output at another location: the same format and compression, unless its name
   * says otherwise, the same order, the same partition columns if it is a folder, and the same
   * {@code --overwrite} setting. A table passes on no format.
   */
  public Output movedTo(String otherLocation) {
    Output other = to(otherLocation);
    if (table == null && (other.format == null || sameSuffix(other.format))) {
      other.format = format;
    }
    if (!other.isOneFile()) {
      other.dataSource = table == null ? dataSource : null;
      other.compression = compression;
      other.partitionColumns = partitionColumns;
    }
    other.sorted = sorted;
    other.overwrite = overwrite;
    return other;
  }

  /** Orders text by its bytes and integers by value. By default there is no order. */
  public Output withSorting() {
    return with(copy -> copy.sorted = true);
  }

  /** Replaces an earlier output, once the new one is complete. By default one is refused. */
  public Output withOverwrite() {
    return with(copy -> copy.overwrite = true);
  }

  /** The folder or file, if the result goes to one. */
  public Optional<String> location() {
    return Optional.ofNullable(location);
  }

  /** The stream, if the result goes to one. */
  public Optional<OutputStream> stream() {
    return Optional.ofNullable(stream);
  }

  /** The table's name, if the result goes to one in a catalog. */
  public Optional<String> table() {
    return Optional.ofNullable(table);
  }

  /** The Spark data source that writes the result, if {@link #withFormatName} named one. */
  public Optional<String> dataSource() {
    return Optional.ofNullable(dataSource);
  }

  /** Internal: whether a catalog or a data source takes the result, as typed columns. */
  public boolean isWrittenBySpark() {
    return table != null || dataSource != null;
  }

  /** Whether the result is only counted. */
  public boolean onlyCounts() {
    return location == null && stream == null && table == null;
  }

  /** Whether the location names one file rather than a folder. */
  public boolean isOneFile() {
    return location != null
        && (oneFileByAnyName
            || OutputFormat.of(location).isPresent()
            || Compression.of(location) != Compression.NONE);
  }

  /** The format, if it was set or the name says it. */
  public Optional<OutputFormat> format() {
    return Optional.ofNullable(format);
  }

  /** The compression, if it was set or the name says it. */
  public Optional<Compression> compression() {
    return Optional.ofNullable(compression);
  }

  /** The columns that name folders, from the outermost in. */
  public List<String> partitionColumns() {
    return partitionColumns;
  }

  /** Whether the result is ordered. */
  public boolean isSorted() {
    return sorted;
  }

  /** Whether an earlier output may be replaced. */
  public boolean overwrites() {
    return overwrite;
  }

  private boolean takesParts() {
    return table != null || (location != null && !isOneFile());
  }

  private static UsageException compressedBySpark() {
    return new UsageException(
        "--compression does not apply to a table or a data source. Use Spark's setting for the"
            + " format, such as spark.sql.avro.compression.codec.");
  }

  private boolean sameSuffix(OutputFormat other) {
    return format != null && format.suffix().equals(other.suffix());
  }

  private UsageException contradiction(String option, String suffix) {
    return new UsageException(
        "%s contradicts the name %s. End the name in %s, or in a slash for a folder."
            .formatted(option, location, suffix));
  }

  private Output with(Consumer<Output> change) {
    try {
      Output copy = (Output) super.clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }
}

package io.overlap.cli.options;

import io.overlap.model.Compression;
import io.overlap.model.Output;
import io.overlap.model.OutputFormat;
import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say in what form a result is written. */
public final class FormOptions {
  @Option(names = "--sort", description = "Order text by its bytes, and integers by value.")
  boolean sort;

  @Option(
      names = "--output-format",
      paramLabel = "FORMAT",
      completionCandidates = FormatNames.class,
      description =
          "${COMPLETION-CANDIDATES}, or a Spark data source such as avro or delta. Default: by the"
              + " name, or what suits the result.")
  @Nullable String format;

  @Option(
      names = "--compression",
      paramLabel = "CODEC",
      description = "none, gzip, bzip2, zstd, xz, deflate, snappy or lz4.")
  @Nullable Compression compression;

  @Option(
      names = "--overwrite",
      description = "Replace an earlier output, once the new one is whole.")
  public boolean overwrite;

  public Output applyTo(Output place) {
    Output output = format == null ? place : place.withFormatName(format);
    output = compression == null ? output : output.withCompression(compression);
    output = sort ? output.withSorting() : output;
    return overwrite ? output.withOverwrite() : output;
  }

  /** Whether a format, codec or order was chosen. These apply only when keys are written. */
  public boolean isGiven() {
    return sort || format != null || compression != null;
  }

  static final class FormatNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Stream.of(OutputFormat.values()).map(Object::toString).iterator();
    }
  }
}

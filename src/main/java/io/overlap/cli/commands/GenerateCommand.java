package io.overlap.cli.commands;

import io.overlap.cli.options.CountConverter;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.generator.DatasetWriter;
import io.overlap.generator.Format;
import io.overlap.generator.Generator;
import io.overlap.generator.Keys;
import io.overlap.generator.Preset;
import io.overlap.generator.Workload;
import io.overlap.output.publish.Publication.Existing;
import io.overlap.report.Json;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "generate", description = "Datasets whose set answers are known.")
final class GenerateCommand extends Subcommand {
  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "DIR",
      converter = WrittenPathConverter.class,
      description = "Gets a folder for each side, and _manifest.json with the answers.")
  String location;

  @Option(
      names = "--preset",
      paramLabel = "NAME",
      description = "A named workload: ${COMPLETION-CANDIDATES}. Other options change it.")
  @Nullable Preset preset;

  @Option(
      names = "--keys",
      paramLabel = "KIND",
      description = "${COMPLETION-CANDIDATES}. Default: queries.")
  @Nullable Keys keys;

  @Option(names = "--sides", paramLabel = "N", description = "Datasets. Default: 2.")
  @Nullable Integer sides;

  @Option(
      names = "--rows",
      converter = CountConverter.class,
      paramLabel = "N",
      description = "Rows a side, as 5000, 20k, 1.5m or 4b. Default: 1m.")
  @Nullable Long rows;

  @Option(
      names = "--duplicates",
      paramLabel = "F",
      description = "The share of a side's rows that repeat another. Default: 0.2.")
  @Nullable Double duplicates;

  @Option(
      names = "--overlap",
      paramLabel = "F",
      description = "The share of a side's distinct keys that all sides have. Default: 0.1.")
  @Nullable Double overlap;

  @Option(
      names = "--skew",
      paramLabel = "S",
      description = "The Zipf exponent of the duplicates. Default: 0.")
  @Nullable Double skew;

  @Option(names = "--seed", paramLabel = "N", description = "Chooses keys and order. Default: 1.")
  @Nullable Long seed;

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "${COMPLETION-CANDIDATES}. Default: text.")
  Format format = Format.TEXT;

  @Option(
      names = "--parts",
      paramLabel = "N",
      description = "Files a side. Default: one for each 128 MiB of text.")
  @Nullable Integer parts;

  @Option(
      names = "--overwrite",
      description = "Replace an earlier output, once the new one is whole.")
  boolean overwrite;

  @Override
  public void run() {
    var generator = new Generator(workload());
    new DatasetWriter(
            generator, format, parts == null ? OptionalInt.empty() : OptionalInt.of(parts))
        .write(console().session(), location, overwrite ? Existing.REPLACE : Existing.REFUSE);
    console().print(Json.of(generator.manifest()));
  }

  private Workload workload() {
    Workload workload = preset == null ? Workload.of(Keys.QUERIES) : preset.workload();
    workload = keys == null ? workload : workload.withKeys(keys);
    workload = sides == null ? workload : workload.withSides(sides);
    workload = rows == null ? workload : workload.withRows(rows);
    workload = duplicates == null ? workload : workload.withDuplicates(duplicates);
    workload = overlap == null ? workload : workload.withOverlap(overlap);
    workload = skew == null ? workload : workload.withSkew(skew);
    return seed == null ? workload : workload.withSeed(seed);
  }
}

package io.overlap.cli.options;

import io.overlap.model.Options;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say how a job runs. */
public final class JobOptions {
  @Option(names = "--integers", description = "Read keys as signed 64-bit decimals.")
  boolean integers;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      converter = WrittenPathConverter.class,
      description = "Write the report as JSON, at the start and at the end.")
  @Nullable String report;

  @Option(
      names = "--buckets",
      paramLabel = "N",
      description = "The number of buckets. Default: planned.")
  @Nullable Integer buckets;

  @Option(
      names = "--bucket-memory",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description = "Memory for reducing one bucket. Default: a task's share.")
  @Nullable Long bucketMemory;

  @Option(
      names = "--split-size",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description = "Input for one task. Default: planned.")
  @Nullable Long splitSize;

  @Option(
      names = "--max-scratch",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description =
          "Scratch disk; a larger job takes several passes. Default: by the free space, in local mode.")
  @Nullable Long maxScratch;

  @Option(
      names = "--max-key-size",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description = "A longer key is a bad record. Default: 1m.")
  @Nullable Long maxKeySize;

  @Option(
      names = "--max-record-size",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description = "A longer CSV or JSON record is a bad record. Default: 16m.")
  @Nullable Long maxRecordSize;

  @Mixin RerunOption rerun;

  public Options options() {
    Options options = rerun.applyTo(Options.defaults());
    options = integers ? options.withIntegers() : options;
    options = report == null ? options : options.withReportFile(report);
    options = buckets == null ? options : options.withBuckets(buckets);
    options = bucketMemory == null ? options : options.withBucketMemoryBytes(bucketMemory);
    options = splitSize == null ? options : options.withSplitBytes(splitSize);
    options = maxScratch == null ? options : options.withMaxScratchBytes(maxScratch);
    options = maxKeySize == null ? options : options.withMaxKeyBytes(maxKeySize);
    return maxRecordSize == null ? options : options.withMaxRecordBytes(maxRecordSize);
  }
}

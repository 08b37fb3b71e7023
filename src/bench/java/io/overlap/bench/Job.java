package io.overlap.bench;

import io.overlap.generator.Format;
import io.overlap.generator.Preset;
import java.util.List;
import java.util.Locale;

/** A question about a workload, and the Overlap command that answers it. */
enum Job {
  INTERSECT(Question.INTERSECT, Preset.QUERIES, Format.TEXT, "intersect"),
  INTERSECT_SHARED(Question.INTERSECT, Preset.QUERIES_SHARED, Format.TEXT, "intersect"),
  INTERSECT_URLS(Question.INTERSECT, Preset.URLS, Format.TEXT, "intersect"),
  INTERSECT_ZIPF(Question.INTERSECT, Preset.QUERIES_ZIPF, Format.TEXT, "intersect"),
  SUBTRACT(Question.SUBTRACT, Preset.QUERIES, Format.TEXT, "subtract"),
  UNION(Question.UNION, Preset.QUERIES, Format.TEXT, "union"),
  APPROX(Question.APPROXIMATE, Preset.QUERIES, Format.TEXT, "intersect --approx"),
  INTERSECT_INTEGERS(Question.INTERSECT, Preset.INTEGERS, Format.TEXT, "intersect --integers"),
  OCCURS_INTEGERS(Question.ONCE, Preset.INTEGERS, Format.TEXT, "occurs --times 1 --integers"),
  INTERSECT_PARQUET(Question.INTERSECT, Preset.QUERIES, Format.PARQUET, "intersect --key key"),
  SUBTRACT_ROWS(
      Question.SUBTRACT_ROWS, Preset.QUERIES, Format.PARQUET_ROWS, "subtract --rows --key key"),
  COMPARE(Question.REGIONS, Preset.QUERIES, Format.TEXT, "compare --names a,b"),
  SPLITTING(
      Question.INTERSECT,
      Preset.QUERIES,
      Format.TEXT,
      "intersect --buckets 1 --prefilter off --bucket-memory " + Job.SPLITTING_MEMORY);

  static final String SPLITTING_MEMORY = "5m";

  private final Question question;
  private final Preset preset;
  private final Format format;
  private final String command;

  Job(Question question, Preset preset, Format format, String command) {
    this.question = question;
    this.preset = preset;
    this.format = format;
    this.command = command;
  }

  Question question() {
    return question;
  }

  Preset preset() {
    return preset;
  }

  Format format() {
    return format;
  }

  /** Overlap's arguments, without inputs and output. */
  List<String> command() {
    return List.of(command.split(" ", -1));
  }

  boolean hasIntegers() {
    return preset.workload().keys().areIntegers();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

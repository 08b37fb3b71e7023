package io.overlap.bench;

import io.overlap.generator.Preset;
import java.util.List;
import java.util.Locale;

/** A question about a workload, and the Overlap command that answers it. */
enum Job {
  INTERSECT(Question.INTERSECT, Preset.QUERIES, InputFormat.TEXT, "intersect"),
  INTERSECT_SHARED(Question.INTERSECT, Preset.QUERIES_SHARED, InputFormat.TEXT, "intersect"),
  INTERSECT_URLS(Question.INTERSECT, Preset.URLS, InputFormat.TEXT, "intersect"),
  INTERSECT_ZIPF(Question.INTERSECT, Preset.QUERIES_ZIPF, InputFormat.TEXT, "intersect"),
  SUBTRACT(Question.SUBTRACT, Preset.QUERIES, InputFormat.TEXT, "subtract"),
  UNION(Question.UNION, Preset.QUERIES, InputFormat.TEXT, "union"),
  APPROX(Question.APPROXIMATE, Preset.QUERIES, InputFormat.TEXT, "intersect --approx"),
  INTERSECT_INTEGERS(Question.INTERSECT, Preset.INTEGERS, InputFormat.TEXT, "intersect --integers"),
  OCCURS_INTEGERS(Question.ONCE, Preset.INTEGERS, InputFormat.TEXT, "occurs --times 1 --integers"),
  INTERSECT_PARQUET(Question.INTERSECT, Preset.QUERIES, InputFormat.PARQUET, "intersect --key key"),
  SUBTRACT_ROWS(
      Question.SUBTRACT_ROWS,
      Preset.QUERIES,
      InputFormat.PARQUET_ROWS,
      "subtract --rows --key key"),
  INTERSECT_CSV(Question.INTERSECT, Preset.QUERIES, InputFormat.CSV, "intersect --key key"),
  INTERSECT_PARQUET_WIDE(
      Question.INTERSECT, Preset.QUERIES, InputFormat.PARQUET_ROWS, "intersect --key key"),
  INTERSECT_GZIP(Question.INTERSECT, Preset.QUERIES, InputFormat.GZIP, "intersect"),
  SUBTRACT_ROWS_CSV(InputFormat.CSV),
  SUBTRACT_ROWS_JSONL(InputFormat.JSONL),
  SUBTRACT_ROWS_PARQUET(InputFormat.PARQUET_ROWS),
  UNION_SORT(Question.SORTED_UNION, Preset.QUERIES, InputFormat.TEXT, "union --sort"),
  COUNT_TOP(Question.TOP, Preset.QUERIES, InputFormat.TEXT, "count --top 100"),
  COUNT_TOP_ZIPF(Question.TOP, Preset.QUERIES_ZIPF, InputFormat.TEXT, "count --top 100"),
  DEDUPE_CSV(Question.DEDUPE, Preset.QUERIES, InputFormat.CSV, "dedupe --key key"),
  DEDUPE_ORDERED_CSV(
      Question.LATEST,
      Preset.QUERIES,
      InputFormat.CSV,
      "dedupe --key key --order-by time --keep last"),
  DEDUPE_ORDERED_PARQUET(
      Question.MOST_CLICKED,
      Preset.QUERIES,
      InputFormat.PARQUET_ROWS,
      "dedupe --key key --order-by clicks --keep last"),
  DIFF_PARQUET(
      Question.DIFF,
      Preset.QUERIES,
      InputFormat.PARQUET_ROWS,
      InputFormat.CHANGED_ROWS,
      "diff --key id"),
  DIFF_APPROX(
      Question.DIFF,
      Preset.QUERIES,
      InputFormat.PARQUET_ROWS,
      InputFormat.CHANGED_ROWS,
      "diff --key id --approx"),
  DIFF_LONG_ROWS(
      Question.DIFF,
      Preset.QUERIES,
      InputFormat.LONG_ROWS,
      InputFormat.CHANGED_LONG_ROWS,
      "diff --key id"),
  DIFF_LONG_ROWS_APPROX(
      Question.DIFF,
      Preset.QUERIES,
      InputFormat.LONG_ROWS,
      InputFormat.CHANGED_LONG_ROWS,
      "diff --key id --approx"),
  DIFF_TOLERANCE(
      Question.TOLERANT_DIFF,
      Preset.QUERIES,
      InputFormat.PARQUET_ROWS,
      InputFormat.CHANGED_ROWS,
      "diff --key id --tolerance clicks=1"),
  UNSEEN(
      Question.UNSEEN,
      Preset.QUERIES_HISTORY,
      InputFormat.DAY,
      InputFormat.HISTORY,
      "unseen --count --batch " + Histories.BATCH),
  COMPARE(Question.REGIONS, Preset.QUERIES, InputFormat.TEXT, "compare --names a,b"),
  SPLITTING(
      Question.INTERSECT,
      Preset.QUERIES,
      InputFormat.TEXT,
      "intersect --buckets 1 --prefilter off --bucket-memory " + Job.SPLITTING_MEMORY);

  static final String SPLITTING_MEMORY = "5m";

  private final Question question;
  private final Preset preset;
  private final InputFormat firstFormat;
  private final InputFormat secondFormat;
  private final String command;

  /** Subtracts a text list of keys from rows of the given format. */
  Job(InputFormat rows) {
    this(
        Question.SUBTRACT_ROWS,
        Preset.QUERIES,
        rows,
        InputFormat.TEXT,
        "subtract --rows --key key");
  }

  Job(Question question, Preset preset, InputFormat format, String command) {
    this(question, preset, format, format, command);
  }

  Job(
      Question question,
      Preset preset,
      InputFormat firstFormat,
      InputFormat secondFormat,
      String command) {
    this.question = question;
    this.preset = preset;
    this.firstFormat = firstFormat;
    this.secondFormat = secondFormat;
    this.command = command;
  }

  Question question() {
    return question;
  }

  Preset preset() {
    return preset;
  }

  /** The names of the sides that the job reads. */
  List<String> sides() {
    return question == Question.ONCE || question.dedupes() ? List.of("a") : List.of("a", "b");
  }

  InputFormat firstFormat() {
    return firstFormat;
  }

  InputFormat format(String side) {
    return side.equals("a") ? firstFormat : secondFormat;
  }

  /** Whole rows keep the format of their input, other tables are CSV, and keys are text. */
  InputFormat resultFormat() {
    return switch (question) {
      case SUBTRACT_ROWS, DEDUPE, LATEST, MOST_CLICKED -> firstFormat;
      case TOP, DIFF, TOLERANT_DIFF -> InputFormat.CSV;
      default -> InputFormat.TEXT;
    };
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

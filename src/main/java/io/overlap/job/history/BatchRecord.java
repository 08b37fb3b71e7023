package io.overlap.job.history;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.overlap.input.records.ColumnNames;
import io.overlap.input.records.Query;
import io.overlap.job.lifecycle.Job;
import io.overlap.model.Input;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import io.overlap.output.format.ResultRows;
import io.overlap.report.Json;
import io.overlap.spark.storage.Storage;
import io.overlap.store.files.Owner;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * What {@code _batch.json} says of its batch.
 *
 * @param format {@code text} or {@code parquet}
 * @param columns the names of the key's columns in the first batch's input
 * @param keyColumn see {@link LoneKey#column}
 * @param keyExpression see {@link LoneKey#expression}
 * @param keys how many keys the batch holds
 */
record BatchRecord(
    int version,
    String format,
    List<String> columns,
    boolean integer,
    List<Normalization> normalize,
    @Nullable String keyColumn,
    @Nullable String keyExpression,
    long keys) {
  static final String FILE_NAME = Owner.BATCH_FILE;
  private static final int VERSION = 1;

  /**
   * The form of a history that {@code job} starts. Text is quicker to read, and Parquet holds any
   * key.
   */
  static BatchRecord ofFirst(Job job) {
    KeyForm form = job.keyForm();
    boolean areLines = hasLinesForKeys(job);
    Input input = job.request().inputs().get(0);
    if (!areLines
        && !job.sources().get(0).hasColumns()
        && input.key().isEmpty()
        && input.keyExpression().isEmpty()) {
      throw new UsageException(
          "%s is empty, and a history takes its key's columns from its first batch. Name them with --key."
              .formatted(input.location()));
    }
    return new BatchRecord(
        VERSION,
        areLines ? Formats.TEXT : Formats.PARQUET,
        job.key().names(),
        form.integer(),
        form.normalize(),
        null,
        null,
        0);
  }

  /** Whether no key of {@code job} can hold a line break. */
  static boolean hasLinesForKeys(Job job) {
    return job.keyForm().integer()
        || (job.sources().get(0).format().equals(Formats.TEXT)
            && job.keyForm().columns() == 1
            && job.request().inputs().get(0).keyExpression().isEmpty());
  }

  static BatchRecord read(Storage storage, Path file) throws IOException {
    try (InputStream in = storage.fileSystem(file).open(file)) {
      BatchRecord found = Json.read(in, BatchRecord.class);
      if (found == null || found.version != VERSION || !found.isWhole()) {
        throw new UsageException(
            "%s is damaged, or was written by a later release. This one reads version %d."
                .formatted(Storage.display(file), VERSION));
      }
      return found;
    } catch (JsonProcessingException damaged) {
      throw new UsageException(
          "%s is damaged. Restore it.".formatted(Storage.display(file)), damaged);
    }
  }

  /** What all batches of its history have in common. */
  BatchRecord form() {
    return with(LoneKey.UNKNOWN, 0);
  }

  BatchRecord with(LoneKey key, long count) {
    return new BatchRecord(
        version, format, columns, integer, normalize, key.column(), key.expression(), count);
  }

  BatchRecord without(long removedKeys) {
    return with(new LoneKey(keyColumn, keyExpression), keys - removedKeys);
  }

  /**
   * Where the batch's key came from. If the batch does not record that, it is inferred from the
   * columns where possible.
   */
  LoneKey loneKey() {
    if (keyColumn != null || keyExpression != null) {
      return new LoneKey(keyColumn, keyExpression);
    }
    if (columns.equals(List.of(Query.KEY))) {
      // An expression's column has that name too, but is kept as text only if it is an integer.
      return format.equals(Formats.TEXT) && !integer ? LoneKey.WHOLE_RECORD : LoneKey.UNKNOWN;
    }
    return columns.size() == 1 ? new LoneKey(columns.get(0), null) : LoneKey.UNKNOWN;
  }

  KeyForm keyForm() {
    return new KeyForm(columns.size(), integer, normalize);
  }

  /** The columns as they are stored: as text forms, so that inputs of other types can follow. */
  KeySchema storedKey() {
    String[] names =
        ResultRows.freeing(History.COLUMN, "key_", ColumnNames.strings(columns)).fieldNames();
    return KeySchema.of(
        Stream.of(names).map(name -> KeyColumn.of(name, KeyColumn.Type.STRING)).toList());
  }

  // A field that the file lacks is null.
  private boolean isWhole() {
    return Stream.of(format, columns, normalize).allMatch(Objects::nonNull)
        && !columns.isEmpty()
        && (columns.size() == 1
            ? format.equals(Formats.TEXT) || format.equals(Formats.PARQUET)
            : !integer && format.equals(Formats.PARQUET));
  }
}

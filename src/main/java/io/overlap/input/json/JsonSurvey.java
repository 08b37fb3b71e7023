package io.overlap.input.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.overlap.input.files.BatchReader;
import io.overlap.input.files.FilePiece;
import io.overlap.input.files.Splits;
import io.overlap.input.records.Origin;
import io.overlap.input.text.LineFiles;
import io.overlap.input.text.LineReader;
import io.overlap.input.text.LineRecords;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.UsageException;
import io.overlap.spark.Run;
import io.overlap.spark.rows.SliceRow;
import io.overlap.spark.task.Tasks;
import io.overlap.spark.values.JsonText;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;

/** Learns the shape of JSON Lines, from its first records or from all. */
final class JsonSurvey {
  private static final int SAMPLE_LINES = 1000;
  private static final long SAMPLE_BYTES = 1 << 20;
  private static final long MIN_SPLIT_BYTES = 8 << 20;

  private final JsonShape shape = new JsonShape();
  private int lines;
  private long bytes;

  private JsonSurvey() {}

  /** The shape of the first records; empty if there is no line but blank ones. */
  static Optional<JsonShape> ofFirstRecords(Origin origin) {
    var sample = new JsonSurvey();
    for (FileStatus file : origin.dataFiles()) {
      if (!sample.isFull()) {
        sample.read(origin, new FilePiece(file, 0, file.getLen()));
      }
    }
    return sample.lines == 0 ? Optional.empty() : Optional.of(sample.shape);
  }

  /** Runs a Spark job, which returns a shape for each of a few splits a core. */
  static JsonShape ofAllRecords(Origin origin) {
    Run run = origin.run();
    long splits = Splits.estimatedBytes(origin.dataFiles()) / MIN_SPLIT_BYTES + 1;
    JavaRDD<BatchReader<InternalRow>> readers =
        new LineFiles(origin)
            .rows(
                (int)
                    Math.min(
                        Math.max(splits, origin.dataFiles().size()), run.capacity().leastTasks()),
                piece -> new JsonRows(List.of(), List.of(), "", new SliceRow(1), false));
    var all = new JsonShape();
    run.step("Finding the columns of JSON Lines", () -> readers.map(JsonSurvey::shapeOf).collect())
        .forEach(all::add);
    if (all.isMap()) {
      throw new UsageException(
          "%s has too many different fields to be a table. Use --key, with no SQL, and keep rows as JSON Lines."
              .formatted(origin.input().location()));
    }
    return all;
  }

  private static JsonShape shapeOf(BatchReader<InternalRow> lines) throws IOException {
    var survey = new JsonSurvey();
    try (lines) {
      for (InternalRow line = lines.next(); line != null; line = lines.next()) {
        Tasks.checkNotKilled();
        survey.add(line.getUTF8String(0).getBytes());
      }
    }
    return survey.shape;
  }

  private boolean isFull() {
    return lines >= SAMPLE_LINES || bytes >= SAMPLE_BYTES;
  }

  private void read(Origin origin, FilePiece piece) {
    try (LineReader reader =
        LineRecords.open(origin.run().storage(), piece, origin.input(), origin.settings())) {
      for (KeyBatch batch = reader.next(); batch != null && !isFull(); batch = reader.next()) {
        for (int i = 0; i < batch.size(); i++) {
          add(batch.copyOf(i));
        }
      }
      lines += reader.counts().badRecords > 0 ? 1 : 0;
    } catch (IOException failure) {
      throw piece.unreadable(failure);
    }
  }

  private void add(byte[] line) throws IOException {
    try (JsonParser parser = JsonText.FACTORY.createParser(line)) {
      if (parser.nextToken() == null) {
        return;
      }
      shape.add(parser);
    } catch (JsonProcessingException malformed) {
      // The task that reads this line reports it, or counts it.
    }
    lines++;
    bytes += line.length;
  }
}

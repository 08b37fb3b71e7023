package io.overlap.input.json;

import io.overlap.input.files.FilePiece;
import io.overlap.input.records.Origin;
import io.overlap.input.records.Query;
import io.overlap.input.records.ReadSettings;
import io.overlap.input.text.LineReader;
import io.overlap.input.text.LineRecords;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.Input;
import io.overlap.spark.storage.Storage;
import io.overlap.spark.task.Tasks;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a file of JSON Lines in which no record has a field of the key. The task that reads the
 * start of a file decides, and reads on past its piece only while it has not found them all.
 */
final class JsonKeyPresence implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Storage storage;
  private final Input input;
  private final ReadSettings settings;

  @SuppressWarnings("serial") // The lists are those of Stream.toList and List.of.
  private final List<List<List<String>>> required;

  @SuppressWarnings("serial") // So is this.
  private final List<List<String>> ordering;

  /**
   * {@code required} is as {@link Query#required} gives it. The {@code ordering} fields may be
   * absent, but not spelled in another way.
   */
  JsonKeyPresence(Origin origin, List<List<List<String>>> required, List<List<String>> ordering) {
    this.ordering = ordering;
    storage = origin.run().storage();
    input = origin.input();
    settings = origin.settings();
    this.required = required;
  }

  LineRecords.Parser around(JsonRows rows, FilePiece piece) {
    required.forEach(alternatives -> alternatives.forEach(rows::watch));
    ordering.forEach(rows::watch);
    return piece.start() > 0 || required.isEmpty() ? rows : new Watcher(rows, piece);
  }

  private final class Watcher implements LineRecords.Parser {
    private final JsonRows rows;
    private final FilePiece piece;
    private boolean hasRecords;

    Watcher(JsonRows rows, FilePiece piece) {
      this.rows = rows;
      this.piece = piece;
    }

    @Override
    public @Nullable InternalRow parse(byte[] bytes, int offset, int length)
        throws LineRecords.BadLineException {
      InternalRow row = rows.parse(bytes, offset, length);
      hasRecords |= row != null;
      return row;
    }

    @Override
    public void end() throws IOException {
      if (unseen().isPresent() && !piece.isLast()) {
        readOn();
      }
      Optional<List<String>> unseen = unseen();
      if (hasRecords && unseen.isPresent()) {
        throw Query.lacksKey(piece.path(), String.join(".", unseen.get()));
      }
    }

    private void readOn() throws IOException {
      FilePiece rest = piece.range(piece.endExclusive(), piece.wholeFile().endExclusive());
      try (LineReader lines = LineRecords.open(storage, rest, input, settings)) {
        for (KeyBatch batch = lines.next();
            batch != null && unseen().isPresent();
            batch = lines.next()) {
          Tasks.checkNotKilled();
          for (int i = 0; i < batch.size(); i++) {
            try {
              parse(batch.bytes(), batch.offset(i), batch.length(i));
            } catch (LineRecords.BadLineException bad) {
              // The task whose piece holds this line reports it, or counts it.
            }
          }
        }
      }
    }

    private Optional<List<String>> unseen() {
      return required.stream()
          .filter(alternatives -> alternatives.stream().noneMatch(rows::hasSeen))
          .map(alternatives -> alternatives.get(0))
          .findFirst();
    }
  }
}

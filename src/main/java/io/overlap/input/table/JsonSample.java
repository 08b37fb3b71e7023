package io.overlap.input.table;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.overlap.input.FilePiece;
import io.overlap.input.LineReader;
import io.overlap.input.Origin;
import io.overlap.kernel.KeyBatch;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The fields of the first records of JSON Lines, in the order in which they appear. */
final class JsonSample {
  private static final int LINES = 1000;
  private static final long BYTES = 1 << 20;

  private final Field root = new Field();
  private int lines;
  private long bytes;

  private static final class Field {
    final Map<String, Field> children = new LinkedHashMap<>();
    boolean isArray;
    boolean isScalar;

    DataType type() {
      if (!children.isEmpty()) {
        return struct();
      }
      return isArray && !isScalar
          ? DataTypes.createArrayType(DataTypes.StringType)
          : DataTypes.StringType;
    }

    StructType struct() {
      return new StructType(
          children.entrySet().stream()
              .map(
                  child ->
                      DataTypes.createStructField(child.getKey(), child.getValue().type(), true))
              .toArray(StructField[]::new));
    }
  }

  private JsonSample() {}

  /** Every field that is not nested is a string. Empty if there is no line but blank ones. */
  static Optional<StructType> of(Origin origin) {
    var sample = new JsonSample();
    for (FileStatus file : origin.dataFiles()) {
      if (!sample.isFull()) {
        sample.read(origin, new FilePiece(file, 0, file.getLen()));
      }
    }
    return sample.lines == 0 ? Optional.empty() : Optional.of(sample.root.struct());
  }

  private boolean isFull() {
    return lines >= LINES || bytes >= BYTES;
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
    try (JsonParser parser = JsonRows.JSON.createParser(line)) {
      if (parser.nextToken() == null) {
        return;
      }
      add(parser, root);
    } catch (JsonProcessingException malformed) {
      // The task that reads this line reports it, or counts it.
    }
    lines++;
    bytes += line.length;
  }

  private static void add(JsonParser parser, Field field) throws IOException {
    JsonToken token = parser.currentToken();
    field.isArray |= token == JsonToken.START_ARRAY;
    field.isScalar |= token.isScalarValue() && token != JsonToken.VALUE_NULL;
    if (token != JsonToken.START_OBJECT) {
      parser.skipChildren();
      return;
    }
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      add(parser, field.children.computeIfAbsent(name, unseen -> new Field()));
    }
  }
}

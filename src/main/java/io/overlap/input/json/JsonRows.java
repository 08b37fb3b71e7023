package io.overlap.input.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.overlap.input.text.LineRecords;
import io.overlap.input.text.LineRecords.BadLineException;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.internal.Printable;
import io.overlap.spark.rows.SliceRow;
import io.overlap.spark.values.JsonText;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Checks that each line is one JSON object, and makes a row of the line itself followed by the text
 * of some of its fields. A number's text is as it was written.
 */
final class JsonRows implements LineRecords.Parser {
  private static final String WAY_OUT =
      ". JSON Lines has one whole object on each line. Convert the file";

  private final Field root = new Field("");
  private final int fieldCount;
  private final SliceRow row;
  private @Nullable JsonSkimmer skimmer;
  private final Field[] keyFields;
  private final List<StructType> typed;
  private final int typedCount;
  private final String addedFields;
  private final KeyBuffer extended = new KeyBuffer();
  private final List<Field> required = new ArrayList<>();
  private long line;

  private static final class Field {
    final String name;
    final Map<String, Field> children = new HashMap<>();
    int ordinal;
    long lastLine;
    boolean wasNull;
    // The children that a record may not spell in another way.
    final List<Field> guarded = new ArrayList<>();

    Field(String name) {
      this.name = name;
    }
  }

  /**
   * Puts the line in field 0 of {@code row}, then the text at each of {@code paths}, then all its
   * fields in the types of each of {@code typed}.
   *
   * @param addedFields JSON to go before each line's closing brace
   * @param isUtf8 whether the lines are known to be valid UTF-8
   */
  JsonRows(
      List<List<String>> paths,
      List<StructType> typed,
      String addedFields,
      SliceRow row,
      boolean isUtf8) {
    this.row = row;
    this.typed = typed;
    typedCount = typed.stream().mapToInt(StructType::length).sum();
    this.addedFields = addedFields;
    fieldCount = paths.size();
    for (int i = 0; i < fieldCount; i++) {
      fieldsOn(paths.get(i)).getLast().ordinal = i + 1;
    }
    keyFields = root.children.values().toArray(Field[]::new);
    if (isUtf8 && typed.isEmpty() && paths.stream().allMatch(path -> path.size() == 1)) {
      skimmer = new JsonSkimmer(paths.stream().map(path -> path.get(0)).toList());
    }
  }

  /**
   * Refuses records that spell a name on {@code path} otherwise, and makes {@link #hasSeen} work.
   */
  void watch(List<String> path) {
    if (!List.of(keyFields).containsAll(fieldsOn(path))) {
      skimmer = null;
    }
    Field parent = root;
    for (Field field : fieldsOn(path)) {
      parent.guarded.add(field);
      parent = field;
    }
  }

  /** Refuses records that lack a field which stands in place of their folder's value. */
  void require(String name) {
    skimmer = null;
    required.add(fieldsOn(List.of(name)).getLast());
  }

  /** Whether some record had the field, or a null in place of an object around it. */
  boolean hasSeen(List<String> path) {
    Deque<Field> fields = fieldsOn(path);
    return fields.getLast().lastLine > 0 || fields.stream().anyMatch(field -> field.wasNull);
  }

  private Deque<Field> fieldsOn(List<String> path) {
    Deque<Field> fields = new ArrayDeque<>();
    Field field = root;
    for (String name : path) {
      field = field.children.computeIfAbsent(name, Field::new);
      fields.add(field);
    }
    return fields;
  }

  @Override
  public @Nullable InternalRow parse(byte[] bytes, int offset, int length) throws BadLineException {
    line++;
    row.pointTo(bytes);
    if (skimmer != null && skimmer.read(bytes, offset, offset + length, row)) {
      for (Field field : keyFields) {
        field.lastLine = line;
      }
      return withLine(bytes, offset, length);
    }
    for (int i = 1; i <= fieldCount + typedCount; i++) {
      row.setNullAt(i);
    }
    try (JsonParser parser = JsonText.FACTORY.createParser(bytes, offset, length)) {
      JsonToken first = parser.nextToken();
      if (first == null) {
        return null;
      }
      if (first != JsonToken.START_OBJECT) {
        throw new BadLineException("not a JSON object" + WAY_OUT);
      }
      readObject(parser, root);
      if (parser.nextToken() != null) {
        throw new BadLineException("more follows the first JSON object" + WAY_OUT);
      }
      checkRequired();
      readTyped(bytes, offset, length);
    } catch (IOException malformed) {
      throw new BadLineException("not valid JSON (%s)%s".formatted(reason(malformed), WAY_OUT));
    }
    return withLine(bytes, offset, length);
  }

  private void checkRequired() throws BadLineException {
    for (Field field : required) {
      if (field.lastLine != line) {
        throw BadLineException.notSkippable(
            ("the field %s is absent, but other records have it and so does the folder's name."
                    + " Rename the field or the folders")
                .formatted(Printable.excerpt(field.name)));
      }
    }
  }

  private InternalRow withLine(byte[] bytes, int offset, int length) {
    if (addedFields.isEmpty()) {
      row.setSlice(0, offset, length);
    } else {
      row.update(0, withAddedFields(bytes, offset, length));
    }
    return row;
  }

  private void readTyped(byte[] bytes, int offset, int length) throws IOException {
    int ordinal = 1 + fieldCount;
    for (StructType fields : typed) {
      try (JsonParser parser = JsonText.FACTORY.createParser(bytes, offset, length)) {
        parser.nextToken();
        JsonValues.readObject(parser, fields, row, ordinal);
      }
      ordinal += fields.length();
    }
  }

  private UTF8String withAddedFields(byte[] bytes, int offset, int length) {
    int brace = lastNonBlank(bytes, offset + length);
    extended.truncate(0);
    extended.append(bytes, offset, brace - offset);
    extended.append(bytes[lastNonBlank(bytes, brace)] == '{' ? addedFields : "," + addedFields);
    extended.append(bytes, brace, offset + length - brace);
    return UTF8String.fromBytes(extended.bytes(), 0, extended.length());
  }

  private static int lastNonBlank(byte[] bytes, int endExclusive) {
    int at = endExclusive - 1;
    while (bytes[at] == ' ' || bytes[at] == '\t') {
      at--;
    }
    return at;
  }

  private void readObject(JsonParser parser, Field object) throws IOException, BadLineException {
    Field respelled = null;
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      JsonToken value = parser.nextToken();
      Field field = object.children.get(name);
      if (field == null) {
        for (Field guarded : object.guarded) {
          respelled = guarded.name.equalsIgnoreCase(name.strip()) ? guarded : respelled;
        }
        parser.skipChildren();
        continue;
      }
      if (field.lastLine == line) {
        throw bad(field, "comes twice in one object");
      }
      field.lastLine = line;
      field.wasNull |= value == JsonToken.VALUE_NULL;
      if (field.ordinal > 0) {
        readKeyPart(parser, field);
      } else if (value == JsonToken.START_OBJECT) {
        readObject(parser, field);
      } else {
        parser.skipChildren();
      }
    }
    if (respelled != null && respelled.lastLine != line) {
      throw BadLineException.notSkippable(
          ("the field %s is spelled otherwise here. Spell it alike in all records or, if these are two"
                  + " fields, add --optional-key")
              .formatted(Printable.excerpt(respelled.name)));
    }
  }

  private void readKeyPart(JsonParser parser, Field field) throws IOException, BadLineException {
    if (parser.currentToken().isStructStart()) {
      throw bad(field, "is nested, which a key cannot be");
    }
    // NaN is how pandas writes a missing value in any column.
    boolean isNaN =
        parser.currentToken() == JsonToken.VALUE_NUMBER_FLOAT && parser.getText().equals("NaN");
    if (parser.currentToken() != JsonToken.VALUE_NULL && !isNaN) {
      row.update(field.ordinal, JsonText.encoded(parser, parser.getText()));
    }
  }

  private static BadLineException bad(Field field, String problem) {
    return new BadLineException(
        "the field %s %s. Choose another --key".formatted(Printable.excerpt(field.name), problem));
  }

  private static String reason(IOException malformed) {
    String message =
        malformed instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : malformed.getMessage();
    return Printable.escaped(String.valueOf(message).replaceAll("(?s)(: | \\(start marker).*", ""));
  }
}

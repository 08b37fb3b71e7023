package io.overlap.model;

import io.overlap.model.internal.Formats;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One side of an operation, and how to read it. Immutable: each {@code with} returns a copy. */
public final class Input implements Serializable, Cloneable {
  /** The encoding under which keys are raw bytes, neither checked nor converted. */
  public static final String RAW_BYTES = "bytes";

  private static final long serialVersionUID = 1L;

  private final String location;
  private String encoding = "UTF-8";
  private BadRecords badRecords = BadRecords.FAIL;
  private @Nullable String format;
  private String[] key = {};
  private @Nullable String keyExpression;
  private @Nullable String where;
  private Normalization @Nullable [] normalization;
  private @Nullable Character delimiter;
  private @Nullable String nullText;
  private boolean hasHeader = true;
  private boolean isHeaderStated;
  private boolean hasOptionalKey;
  private int skipLines;
  private TreeMap<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private transient @Nullable Object attachment;

  private Input(String location) {
    this.location = location;
  }

  /**
   * A file, a folder (read recursively) or a glob, on any Hadoop file system. With the format
   * {@code table} or {@code jdbc}, a table's name.
   */
  public static Input of(String location) {
    if (location.isEmpty()) {
      throw new UsageException("An input's name is empty. Give a file, a folder or a glob.");
    }
    return new Input(location);
  }

  /**
   * Internal: an input that a program supplies in place of files, such as a {@code Dataset<Row>},
   * or the {@code File} that holds a copy of a pipe. It stays on the driver: a serialized copy of
   * the input does not hold it.
   *
   * @param name what messages and the report call it
   */
  public static Input attached(String name, Object supplier) {
    return of(name).with(copy -> copy.attachment = supplier);
  }

  /** Reads text in a Java charset, or as {@link #RAW_BYTES}. The default is UTF-8. */
  public Input withEncoding(String name) {
    String canonical = name.equalsIgnoreCase(RAW_BYTES) ? RAW_BYTES : charsetName(name);
    return with(copy -> copy.encoding = canonical);
  }

  /** Sets what a bad record does. The default is {@link BadRecords#FAIL}. */
  public Input withBadRecords(BadRecords action) {
    return with(copy -> copy.badRecords = action);
  }

  /**
   * Sets the format: {@code text}, {@code csv}, {@code tsv}, {@code jsonl}, {@code parquet}, {@code
   * orc}, {@code u32le}, {@code i64le}, {@code roaring}, {@code roaring64}, {@code table}, or the
   * name of any other Spark data source. By default it is inferred from the files' suffix, and
   * files with no known suffix are text.
   */
  public Input withFormat(String name) {
    String stripped = required("--format", name).strip();
    // A name with a dot is a class name.
    String canonical = stripped.contains(".") ? stripped : stripped.toLowerCase(Locale.ROOT);
    return with(copy -> copy.format = Formats.canonical(canonical));
  }

  /**
   * Names the key's columns, in place of any key expression: nested fields by dots, and positions
   * from 1 in a file with no header. By default the key is all columns of the first input, which
   * the other inputs supply by name.
   */
  public Input withKey(List<String> columns) {
    String[] names = columns.stream().map(name -> required("--key", name)).toArray(String[]::new);
    return with(
        copy -> {
          copy.key = names;
          copy.keyExpression = null;
        });
  }

  /**
   * Names the key's columns, in place of any key expression. See {@link #withKey(List)} for nested
   * fields and positions.
   */
  public Input withKey(String... columns) {
    return withKey(Arrays.asList(columns));
  }

  /** Computes the key by a Spark SQL expression, in place of any key columns. */
  public Input withKeyExpression(String sql) {
    return with(
        copy -> {
          copy.keyExpression = required("--key-expr", sql);
          copy.key = new String[0];
        });
  }

  /** Reads only the rows for which a Spark SQL condition is true. By default all are read. */
  public Input withWhere(String sql) {
    return with(copy -> copy.where = required("--where", sql));
  }

  /** Sets the steps that rewrite each column of the key. By default there are none. */
  public Input withNormalization(List<Normalization> steps) {
    return with(copy -> copy.normalization = steps.toArray(Normalization[]::new));
  }

  /** Sets the steps that rewrite each column of the key. By default there are none. */
  public Input withNormalization(Normalization... steps) {
    return withNormalization(Arrays.asList(steps));
  }

  /**
   * Sets the ASCII character between the cells of CSV. By default it is detected from the header.
   */
  public Input withDelimiter(char character) {
    if (character > 0x7f || character == '"' || character == '\r' || character == '\n') {
      throw new UsageException(
          "--delimiter takes one ASCII character other than a quote or a line break.");
    }
    return with(copy -> copy.delimiter = character);
  }

  /**
   * Reads an unquoted cell of CSV as null if it is written as exactly this text. If the text is not
   * empty, an empty cell is the empty string. By default an empty cell is null, and a named key of
   * {@code \N} is refused.
   */
  public Input withNullText(String text) {
    if (text.chars().anyMatch(character -> "\"\t\r\n".indexOf(character) >= 0)) {
      throw new UsageException(
          "--null takes the text of an unquoted cell, which has no quote, tab or line break.");
    }
    return with(copy -> copy.nullText = text);
  }

  /**
   * Reads the first line of CSV as data, and names the columns {@code c1}, {@code c2} and so on.
   */
  public Input withoutHeader() {
    return with(
        copy -> {
          copy.hasHeader = false;
          copy.isHeaderStated = false;
        });
  }

  /**
   * States that the first line of CSV is a header, and that a later line like it in a file of one
   * column is data. By default a header that could be data is refused.
   */
  public Input withHeader() {
    return with(
        copy -> {
          copy.hasHeader = true;
          copy.isHeaderStated = true;
        });
  }

  /**
   * Lets a file lack a column of the key, which is then null in its rows. By default such a file is
   * refused, since the column may have been renamed.
   */
  public Input withOptionalKey() {
    return with(copy -> copy.hasOptionalKey = true);
  }

  /** Skips this many lines at the top of each CSV file. The default is 0. */
  public Input withSkipLines(int count) {
    if (count < 0) {
      throw new UsageException("--skip-lines takes a number from 0 up, not " + count + ".");
    }
    return with(copy -> copy.skipLines = count);
  }

  /** Adds an option for Spark's data source. Its value is treated as a secret. */
  public Input withOption(String name, String value) {
    var more = new TreeMap<>(options);
    more.put(required("--option", name), value);
    return with(copy -> copy.options = more);
  }

  /** The path or glob, as it was given. */
  public String location() {
    return location;
  }

  /** Internal: what was given to {@link #attached}. */
  public Optional<Object> attachment() {
    return Optional.ofNullable(attachment);
  }

  /** A charset's canonical name, or {@link #RAW_BYTES}. */
  public String encoding() {
    return encoding;
  }

  /** What a bad record does. */
  public BadRecords badRecords() {
    return badRecords;
  }

  /** The format, unless it is inferred from the files' suffix. */
  public Optional<String> format() {
    return Optional.ofNullable(format);
  }

  /** The key's columns; empty if none were named. */
  public List<String> key() {
    return List.of(key);
  }

  /** The SQL that computes the key. */
  public Optional<String> keyExpression() {
    return Optional.ofNullable(keyExpression);
  }

  /** The SQL that chooses the rows. */
  public Optional<String> where() {
    return Optional.ofNullable(where);
  }

  /** The steps that rewrite the key, in order. */
  public List<Normalization> normalization() {
    return normalization == null ? List.of() : List.of(normalization);
  }

  /** Internal: whether the steps were set, even to none. If not, a saved filter's steps apply. */
  public boolean hasOwnNormalization() {
    return normalization != null;
  }

  /** The character between the cells of CSV, unless it is detected from the header. */
  public Optional<Character> delimiter() {
    return Optional.ofNullable(delimiter);
  }

  /** The unquoted cell of CSV that is null, if {@link #withNullText} gave one. */
  public Optional<String> nullText() {
    return Optional.ofNullable(nullText);
  }

  /** Whether CSV has a line of column names. */
  public boolean hasHeader() {
    return hasHeader;
  }

  /** Whether {@link #withHeader} was called. */
  public boolean isHeaderStated() {
    return isHeaderStated;
  }

  /** Whether a file may lack a column of the key. */
  public boolean hasOptionalKey() {
    return hasOptionalKey;
  }

  /** The lines to skip at the top of each CSV file. */
  public int skipLines() {
    return skipLines;
  }

  /** The options for Spark's data source, whose names match in any letter case. */
  public Map<String, String> options() {
    return Collections.unmodifiableMap(options);
  }

  private static String required(String option, String value) {
    if (value.isBlank()) {
      throw new UsageException(option + " was given an empty value. Fill it in or leave it out.");
    }
    return value;
  }

  private static String charsetName(String name) {
    try {
      return Charset.forName(name).name();
    } catch (IllegalArgumentException unknown) {
      throw new UsageException(
          "Unknown --encoding '"
              + name
              + "'. Give a name such as UTF-8, UTF-16 or windows-1252, or 'bytes'.",
          unknown);
    }
  }

  private Input with(Consumer<Input> change) {
    try {
      Input copy = (Input) super.clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }
}

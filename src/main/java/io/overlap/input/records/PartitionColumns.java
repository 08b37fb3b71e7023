package io.overlap.input.records;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.keys.Utf8;
import io.overlap.model.UsageException;
import io.overlap.spark.rows.KeyTypes;
import io.overlap.spark.rows.TextForms;
import io.overlap.spark.storage.Storage;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.time.format.DateTimeParseException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The columns that folders such as {@code day=2024-01-31}, inside an input, give their files. */
public final class PartitionColumns implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})+");

  private final HashSet<Path> roots;
  private final String[] names;

  private PartitionColumns(Set<Path> roots, List<String> names) {
    this.roots = new HashSet<>(roots);
    this.names = names.toArray(String[]::new);
  }

  public static PartitionColumns of(Origin origin) {
    var roots = new HashSet<Path>();
    origin.files().orElseThrow().roots().stream()
        .filter(FileStatus::isDirectory)
        .forEach(root -> roots.add(root.getPath()));
    Optional<Path> base =
        Optional.ofNullable(origin.input().options().get("basePath"))
            .map(origin.run().storage()::resolve)
            .or(() -> globBase(origin));
    if (base.isPresent()) {
      roots.clear();
      roots.add(base.get());
    }
    var unnamed = new PartitionColumns(roots, List.of());
    Set<String> names = new LinkedHashSet<>();
    origin.dataFiles().forEach(file -> names.addAll(unnamed.valuesOf(file.getPath()).keySet()));
    return new PartitionColumns(roots, List.copyOf(names));
  }

  /** If the input is a glob, the folder above its first wildcard. */
  private static Optional<Path> globBase(Origin origin) {
    Path pattern = origin.run().storage().resolve(origin.input().location());
    List<FileStatus> matches = origin.files().orElseThrow().roots();
    Path base = pattern;
    while (WILDCARD.matcher(base.toUri().getPath()).find() && !isAbove(base, matches)) {
      base = base.getParent();
    }
    return base.equals(pattern) ? Optional.empty() : Optional.of(base);
  }

  /** Whether the wildcards in {@code folder} are plain characters of its name. */
  private static boolean isAbove(Path folder, List<FileStatus> matches) {
    return matches.stream().allMatch(match -> (match.getPath() + "/").startsWith(folder + "/"));
  }

  public List<String> names() {
    return List.of(names);
  }

  public boolean has(String name) {
    return names().stream().map(ColumnNames::folded).anyMatch(ColumnNames.folded(name)::equals);
  }

  /** These columns, less those that the files hold themselves. */
  public PartitionColumns without(List<String> stored) {
    Set<String> folded = stored.stream().map(ColumnNames::folded).collect(Collectors.toSet());
    return new PartitionColumns(
        roots,
        names().stream().filter(name -> !folded.contains(ColumnNames.folded(name))).toList());
  }

  /** The text of a file's value in a column, unless it is null. */
  public Optional<String> value(Path file, String name) {
    return Optional.ofNullable(valuesOf(file).get(name))
        .filter(value -> !value.equals(ExternalCatalogUtils.DEFAULT_PARTITION_NAME()));
  }

  /** Sets the last fields of {@code row} to a file's values. */
  public void fill(InternalRow row, Path file) {
    for (int i = 0; i < names.length; i++) {
      UTF8String text = value(file, names[i]).map(UTF8String::fromString).orElse(null);
      row.update(row.numFields() - names.length + i, text);
    }
  }

  /**
   * The columns as integers or dates where every value is written as one, and otherwise as text.
   */
  public StructType typed(Origin origin) {
    for (FileStatus file : origin.dataFiles()) {
      if (valuesOf(file.getPath()).size() < names.length) {
        throw new UsageException(
            "%s lies outside the partition folders of %s. Move it, or choose the files with a quoted glob."
                .formatted(Storage.display(file.getPath()), origin.input().location()));
      }
    }
    var schema = new StructType();
    for (String name : names) {
      Set<String> values =
          origin.dataFiles().stream()
              .flatMap(file -> value(file.getPath(), name).stream())
              .collect(Collectors.toSet());
      schema = schema.add(name, typeOf(values));
    }
    return schema;
  }

  /** A file's values, in the types that {@link #typed} chose. */
  public InternalRow typedValues(StructType schema, Path file) {
    return new GenericInternalRow(
        Stream.of(schema.fields())
            .map(
                field ->
                    value(file, field.name())
                        .map(text -> parse(text, field.dataType()))
                        .orElse(null))
            .toArray());
  }

  private static DataType typeOf(Set<String> values) {
    return Stream.of(DataTypes.IntegerType, DataTypes.LongType, DataTypes.DateType)
        .filter(
            type -> !values.isEmpty() && values.stream().allMatch(text -> isWrittenAs(text, type)))
        .findFirst()
        .orElse(DataTypes.StringType);
  }

  private static boolean isWrittenAs(String text, DataType type) {
    try {
      String written = parse(text, type).toString();
      return type.equals(DataTypes.DateType) || written.equals(text);
    } catch (IllegalArgumentException | DateTimeParseException | ArithmeticException other) {
      return false;
    }
  }

  private static Object parse(String text, DataType type) {
    return TextForms.parse(KeyTypes.column("", type), text.getBytes(UTF_8));
  }

  /** Arrow escapes the bytes of UTF-8. Hive and Spark escape only ASCII, which reads the same. */
  private static String unescaped(String name) {
    return ESCAPES
        .matcher(name)
        .replaceAll(
            escapes -> {
              byte[] bytes = HexFormat.of().withPrefix("%").parseHex(escapes.group());
              Charset charset = Utf8.isValid(bytes, 0, bytes.length) ? UTF_8 : ISO_8859_1;
              return Matcher.quoteReplacement(new String(bytes, charset));
            });
  }

  private Map<String, String> valuesOf(Path file) {
    Deque<String> folders = new ArrayDeque<>();
    Path folder = file.getParent();
    for (; folder != null && !roots.contains(folder); folder = folder.getParent()) {
      folders.push(folder.getName());
    }
    Map<String, String> values = new LinkedHashMap<>();
    for (String name : folders) {
      int equals = name.indexOf('=');
      if (folder != null && equals > 0) {
        values.put(unescaped(name.substring(0, equals)), unescaped(name.substring(equals + 1)));
      }
    }
    return values;
  }
}

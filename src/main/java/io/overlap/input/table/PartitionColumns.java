package io.overlap.input.table;

import io.overlap.input.Origin;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.unsafe.types.UTF8String;

/** The columns that folders such as {@code day=2024-01-31}, inside an input, give their files. */
final class PartitionColumns implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  private final HashSet<Path> roots;
  private final String[] names;

  private PartitionColumns(Set<Path> roots, List<String> names) {
    this.roots = new HashSet<>(roots);
    this.names = names.toArray(String[]::new);
  }

  static PartitionColumns of(Origin origin) {
    var roots = new HashSet<Path>();
    origin.files().orElseThrow().roots().stream()
        .filter(FileStatus::isDirectory)
        .forEach(root -> roots.add(root.getPath()));
    Optional<Path> base = globBase(origin);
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
  static Optional<Path> globBase(Origin origin) {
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

  List<String> names() {
    return List.of(names);
  }

  boolean has(String name) {
    return names().stream().map(ColumnNames::folded).anyMatch(ColumnNames.folded(name)::equals);
  }

  /** These columns, less those that the files hold themselves. */
  PartitionColumns without(List<String> stored) {
    List<String> folded = stored.stream().map(ColumnNames::folded).toList();
    return new PartitionColumns(
        roots,
        names().stream().filter(name -> !folded.contains(ColumnNames.folded(name))).toList());
  }

  /** The text of a file's value in a column, unless it is null. */
  Optional<String> value(Path file, String name) {
    return Optional.ofNullable(valuesOf(file).get(name))
        .filter(value -> !value.equals(ExternalCatalogUtils.DEFAULT_PARTITION_NAME()));
  }

  /** Sets the last fields of {@code row} to a file's values. */
  void fill(InternalRow row, Path file) {
    for (int i = 0; i < names.length; i++) {
      UTF8String text = value(file, names[i]).map(UTF8String::fromString).orElse(null);
      row.update(row.numFields() - names.length + i, text);
    }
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
        values.put(
            ExternalCatalogUtils.unescapePathName(name.substring(0, equals)),
            ExternalCatalogUtils.unescapePathName(name.substring(equals + 1)));
      }
    }
    return values;
  }
}

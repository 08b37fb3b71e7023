package io.overlap.input.records;

import io.overlap.kernel.keys.Normalizer;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.text.Normalizer.Form;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Finds columns by name: as spelled if possible, else in any letter case and without blanks. */
public final class ColumnNames {
  /** With its position from 1, this names a column that has no name. */
  public static final String POSITIONAL = "c";

  private static final int MAX_LISTED = 50;

  private final StructField[] fields;
  private final String place;
  private final Map<String, List<Integer>> exact = new HashMap<>();
  private final Map<String, List<Integer>> loose = new HashMap<>();

  /** The columns of {@code schema}, which messages say belong to {@code place}. */
  public ColumnNames(StructType schema, String place) {
    fields = schema.fields();
    this.place = place;
    for (int i = 0; i < fields.length; i++) {
      exact.computeIfAbsent(fields[i].name(), unseen -> new ArrayList<>()).add(i);
      loose.computeIfAbsent(folded(fields[i].name()), unseen -> new ArrayList<>()).add(i);
    }
  }

  public ColumnNames(List<String> names, String place) {
    this(strings(names), place);
  }

  /** What all spellings of a name have in common. */
  public static String folded(String name) {
    return java.text.Normalizer.normalize(
        Normalizer.stripBlanks(name).toLowerCase(Locale.ROOT), Form.NFC);
  }

  /** The index of {@code wanted}, or -1. Two equally good matches are refused. */
  public int indexOf(String wanted) {
    List<Integer> matches =
        exact.getOrDefault(wanted, loose.getOrDefault(folded(wanted), List.of()));
    if (matches.size() > 1) {
      throw new UsageException(
          ("%s has several columns named %s (columns %d and %d). Rename one or, in CSV, choose by"
                  + " position with --skip-lines 1 --no-header --key N.")
              .formatted(place, Printable.excerpt(wanted), matches.get(0) + 1, matches.get(1) + 1));
    }
    return matches.isEmpty() ? -1 : matches.get(0);
  }

  /** The fields that lead to {@code wanted}. A dot goes into a struct, unless a name holds it. */
  public Optional<List<String>> path(String wanted) {
    int whole = indexOf(wanted);
    if (whole >= 0) {
      return Optional.of(List.of(fields[whole].name()));
    }
    for (int dot = wanted.indexOf('.'); dot >= 0; dot = wanted.indexOf('.', dot + 1)) {
      int outer = indexOf(wanted.substring(0, dot));
      if (outer >= 0 && fields[outer].dataType() instanceof StructType inner) {
        Optional<List<String>> rest = new ColumnNames(inner, place).path(wanted.substring(dot + 1));
        if (rest.isPresent()) {
          List<String> path = new ArrayList<>(List.of(fields[outer].name()));
          path.addAll(rest.get());
          return Optional.of(path);
        }
      }
    }
    return Optional.empty();
  }

  /**
   * The column with which a name starts.
   *
   * @param rest what follows its dot, if the name is that of a nested field
   */
  public record Start(int index, @Nullable String rest) {}

  /** The column that {@code wanted} names or, failing that, the first that it leads into. */
  public Optional<Start> firstOf(String wanted) {
    int index = indexOf(wanted);
    int dot = -1;
    while (index < 0 && (dot = wanted.indexOf('.', dot + 1)) >= 0) {
      index = indexOf(wanted.substring(0, dot));
    }
    return index < 0
        ? Optional.empty()
        : Optional.of(new Start(index, dot < 0 ? null : wanted.substring(dot + 1)));
  }

  /** The field at the end of a {@link #path}. */
  public static StructField field(StructType schema, List<String> path) {
    StructField first = schema.apply(path.get(0));
    return path.size() == 1
        ? first
        : field((StructType) first.dataType(), path.subList(1, path.size()));
  }

  /** The names of all columns, with those of nested fields in place of their structs'. */
  public static List<String> leaves(StructType schema) {
    List<String> leaves = new ArrayList<>();
    for (StructField field : schema.fields()) {
      if (field.dataType() instanceof StructType inner) {
        leaves(inner).forEach(leaf -> leaves.add(field.name() + "." + leaf));
      } else {
        leaves.add(field.name());
      }
    }
    return leaves;
  }

  /** Names for a message. */
  public static String listed(List<String> names) {
    String listed =
        names.stream().limit(MAX_LISTED).map(Printable::excerpt).collect(Collectors.joining(", "));
    return names.size() > MAX_LISTED
        ? listed + " and " + (names.size() - MAX_LISTED) + " more"
        : listed;
  }

  /** The column at {@code path}, whatever characters its names hold. */
  public static Column column(List<String> path) {
    return functions.col(quoted(path));
  }

  /** A {@code path} as SQL writes it. */
  public static String quoted(List<String> path) {
    return path.stream()
        .map(name -> "`" + name.replace("`", "``") + "`")
        .collect(Collectors.joining("."));
  }

  public static StructType strings(List<String> names) {
    return new StructType(
        names.stream()
            .map(name -> DataTypes.createStructField(name, DataTypes.StringType, true))
            .toArray(StructField[]::new));
  }
}

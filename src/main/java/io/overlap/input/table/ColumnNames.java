package io.overlap.input.table;

import io.overlap.kernel.Normalizer;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.text.Normalizer.Form;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Finds columns by name: as spelled if possible, else in any letter case and without blanks. */
final class ColumnNames {
  /** With its position from 1, this names a column that has no name. */
  static final String POSITIONAL = "c";

  private static final int MAX_LISTED = 50;

  private ColumnNames() {}

  /** What all spellings of a name have in common. */
  static String folded(String name) {
    return java.text.Normalizer.normalize(
        Normalizer.stripBlanks(name).toLowerCase(Locale.ROOT), Form.NFC);
  }

  /** The index of {@code wanted}, or -1. Two equally good matches in {@code place} are refused. */
  static int indexOf(List<String> names, String wanted, String place) {
    int[] matches =
        IntStream.range(0, names.size()).filter(i -> names.get(i).equals(wanted)).toArray();
    if (matches.length == 0) {
      String folded = folded(wanted);
      matches =
          IntStream.range(0, names.size())
              .filter(i -> folded(names.get(i)).equals(folded))
              .toArray();
    }
    if (matches.length > 1) {
      throw new UsageException(
          ("%s has several columns named %s (columns %d and %d). Rename one or, in CSV, choose by"
                  + " position with --skip-lines 1 --no-header --key N.")
              .formatted(place, Printable.excerpt(wanted), matches[0] + 1, matches[1] + 1));
    }
    return matches.length == 0 ? -1 : matches[0];
  }

  /** The fields that lead to {@code wanted}. A dot goes into a struct, unless a name holds it. */
  static Optional<List<String>> path(StructType schema, String wanted, String place) {
    List<String> names = Arrays.asList(schema.fieldNames());
    int whole = indexOf(names, wanted, place);
    if (whole >= 0) {
      return Optional.of(List.of(names.get(whole)));
    }
    for (int dot = wanted.indexOf('.'); dot >= 0; dot = wanted.indexOf('.', dot + 1)) {
      int outer = indexOf(names, wanted.substring(0, dot), place);
      if (outer >= 0 && schema.fields()[outer].dataType() instanceof StructType inner) {
        Optional<List<String>> rest = path(inner, wanted.substring(dot + 1), place);
        if (rest.isPresent()) {
          List<String> path = new ArrayList<>(List.of(names.get(outer)));
          path.addAll(rest.get());
          return Optional.of(path);
        }
      }
    }
    return Optional.empty();
  }

  /** The names of all columns, with those of nested fields in place of their structs'. */
  static List<String> leaves(StructType schema) {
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
  static String listed(List<String> names) {
    String listed =
        names.stream().limit(MAX_LISTED).map(Printable::excerpt).collect(Collectors.joining(", "));
    return names.size() > MAX_LISTED
        ? listed + " and " + (names.size() - MAX_LISTED) + " more"
        : listed;
  }

  /** The column at {@code path}, whatever characters its names hold. */
  static Column column(List<String> path) {
    return functions.col(
        path.stream()
            .map(name -> "`" + name.replace("`", "``") + "`")
            .collect(Collectors.joining(".")));
  }

  static StructType strings(List<String> names) {
    return new StructType(
        names.stream()
            .map(name -> DataTypes.createStructField(name, DataTypes.StringType, true))
            .toArray(StructField[]::new));
  }
}

package io.overlap.job.history;

import io.overlap.input.Source;
import io.overlap.input.records.ColumnNames;
import io.overlap.input.records.Query;
import io.overlap.job.lifecycle.Job;
import io.overlap.model.internal.Printable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a batch took a key of one column from. Both are null for a key of several columns, and
 * where it is not known.
 *
 * @param column the input's column, which is empty for lines and bare integers
 * @param expression the SQL that computed the key
 */
record LoneKey(@Nullable String column, @Nullable String expression) {
  static final LoneKey UNKNOWN = new LoneKey(null, null);
  static final LoneKey WHOLE_RECORD = new LoneKey("", null);

  private static final Pattern TOKEN =
      Pattern.compile("(?s)'(?:\\\\.|[^'\\\\])*+'|\"(?:\\\\.|[^\"\\\\])*+\"|`[^`]*`|\\w+|\\S");

  static LoneKey of(Job job) {
    Optional<String> expression = job.request().inputs().get(0).keyExpression();
    Source source = job.sources().get(0);
    if (expression.isPresent()) {
      List<String> tokens = tokens(expression.get());
      return tokens.size() == 1 && (!source.hasColumns() || has(source, tokens.get(0)))
          ? ofColumn(source, tokens.get(0))
          : new LoneKey(null, expression.get());
    }
    return job.key().size() == 1 && source.hasColumns()
        ? ofColumn(source, job.key().names().get(0))
        : UNKNOWN;
  }

  private static LoneKey ofColumn(Source source, String name) {
    return name.equals(Query.KEY) && !source.columns().areNamed()
        ? WHOLE_RECORD
        : new LoneKey(name, null);
  }

  /**
   * One of the history's {@code earlier} keys that conflicts with this key of {@code source}, if
   * any. A column with a new name counts as the old one renamed, unless the input also has the old
   * one.
   */
  Optional<LoneKey> conflictAmong(Collection<LoneKey> earlier, Source source) {
    if (equals(UNKNOWN) || earlier.stream().anyMatch(this::isSameAs)) {
      return Optional.empty();
    }
    return earlier.stream().filter(other -> differsFrom(other, source)).findFirst();
  }

  String describe() {
    if (expression != null) {
      return "--key-expr " + Printable.excerpt(expression);
    }
    return column == null || column.isEmpty()
        ? "whole lines"
        : "the column " + Printable.excerpt(column);
  }

  private boolean differsFrom(LoneKey other, Source source) {
    if (other.column == null || expression != null) {
      return !other.equals(UNKNOWN);
    }
    return !equals(WHOLE_RECORD) && !other.equals(WHOLE_RECORD) && has(source, other.column);
  }

  private boolean isSameAs(LoneKey other) {
    if (expression != null && other.expression != null) {
      return tokens(expression).equals(tokens(other.expression));
    }
    return column != null
        && other.column != null
        && ColumnNames.folded(column).equals(ColumnNames.folded(other.column));
  }

  private static boolean has(Source source, String column) {
    return new ColumnNames(source.columns().schema(), source.name()).path(column).isPresent();
  }

  /** The SQL without what does not change its meaning: blanks, backticks and the case of names. */
  private static List<String> tokens(String sql) {
    return TOKEN
        .matcher(sql)
        .results()
        .map(MatchResult::group)
        .map(
            token ->
                token.startsWith("'") || token.startsWith("\"")
                    ? token
                    : ColumnNames.folded(token.replace("`", "")))
        .toList();
  }
}

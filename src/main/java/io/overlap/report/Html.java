package io.overlap.report;

import io.overlap.model.internal.Printable;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** A piece of markup. Strings are always escaped, so no name or key can inject an element. */
final class Html {
  static final Html NONE = new Html("");

  private final String markup;

  private Html(String markup) {
    this.markup = markup;
  }

  /**
   * Fills a trusted template as {@link String#format} does, escaping the values that are neither
   * numbers nor markup. Its attributes must be in double quotes.
   */
  static Html of(String template, Object... values) {
    Object[] safe = Arrays.stream(values).map(Html::safe).toArray();
    return new Html(String.format(Locale.ROOT, template, safe));
  }

  static Html join(Stream<Html> pieces) {
    return new Html(pieces.map(Html::toString).collect(Collectors.joining()));
  }

  private static Object safe(Object value) {
    return value instanceof Html || value instanceof Number
        ? value
        : StringEscapeUtils.escapeHtml4(Printable.escaped(value.toString()));
  }

  @Override
  public String toString() {
    return markup;
  }
}

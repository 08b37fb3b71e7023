package io.overlap.spark.values;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Reads an array as PostgreSQL exports it: {@code {1,NULL,"a \"b\""}}, to any depth. */
public final class PostgresArray {
  // PostgreSQL's own limit.
  private static final int MAX_DIMENSIONS = 6;

  private final String text;
  private int at;

  private PostgresArray(String text) {
    this.text = text;
  }

  /** The elements as text, nulls and further lists; null if {@code text} is no such array. */
  public static @Nullable List<@Nullable Object> parse(String text) {
    var parser = new PostgresArray(text);
    List<@Nullable Object> elements = parser.takes('{') ? parser.elements(1) : null;
    return parser.at == text.length() ? elements : null;
  }

  private @Nullable List<@Nullable Object> elements(int dimension) {
    List<@Nullable Object> elements = new ArrayList<>();
    if (takes('}')) {
      return elements;
    }
    do {
      if (takes('{')) {
        List<@Nullable Object> inner = dimension < MAX_DIMENSIONS ? elements(dimension + 1) : null;
        if (inner == null) {
          return null;
        }
        elements.add(inner);
      } else if (takes('"')) {
        elements.add(UTF8String.fromString(upTo("\"")));
        at++;
      } else {
        String bare = upTo(",}");
        elements.add(bare.equals("NULL") ? null : UTF8String.fromString(bare));
      }
    } while (takes(','));
    return takes('}') ? elements : null;
  }

  private String upTo(String ends) {
    var value = new StringBuilder();
    for (; at < text.length() && ends.indexOf(text.charAt(at)) < 0; at++) {
      at += text.charAt(at) == '\\' && at + 1 < text.length() ? 1 : 0;
      value.append(text.charAt(at));
    }
    return value.toString();
  }

  private boolean takes(char wanted) {
    boolean isNext = at < text.length() && text.charAt(at) == wanted;
    at += isNext ? 1 : 0;
    return isNext;
  }
}

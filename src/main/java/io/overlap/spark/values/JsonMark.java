package io.overlap.spark.values;

import java.util.Optional;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;

/**
 * Says in a field's metadata that its values come from JSON, where a string is never a number. The
 * mark of an array or a map is for the values in it.
 */
public enum JsonMark {
  /** All values have the field's type. */
  TYPED,
  /** The values have several types. The field is a string that holds {@link JsonText}. */
  MIXED;

  private static final String KEY = "overlap.json";

  public static Optional<JsonMark> of(Metadata field) {
    return field.contains(KEY) ? Optional.of(valueOf(field.getString(KEY))) : Optional.empty();
  }

  public boolean isOn(Metadata field) {
    return of(field).equals(Optional.of(this));
  }

  public Metadata metadata() {
    return new MetadataBuilder().putString(KEY, name()).build();
  }
}

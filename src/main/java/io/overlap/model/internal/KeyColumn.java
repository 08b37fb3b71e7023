package io.overlap.model.internal;

import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The name and type of one column of a key. Keys compare by text form, whatever their type. */
public final class KeyColumn implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The types that have a text form. The integer types are in order of width. */
  public enum Type {
    BYTE,
    SHORT,
    INT,
    LONG,
    STRING,
    BOOLEAN,
    DECIMAL,
    DATE,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    BINARY,
    /** Text that is padded with spaces to a fixed length. They are no part of its text form. */
    CHAR,
    UUID,
    /** A timestamp in nanoseconds. */
    NANOS,
    NANOS_NTZ,
    /** A time of day. */
    TIME;

    /** Whether every value of the type is a signed 64-bit integer. */
    boolean isInteger() {
      return compareTo(LONG) <= 0;
    }
  }

  private final String name;
  private final Type type;
  private final int precision;
  private final int scale;

  private KeyColumn(String name, Type type, int precision, int scale) {
    this.name = name;
    this.type = type;
    this.precision = precision;
    this.scale = scale;
  }

  /** A column of any type but {@link Type#DECIMAL}. */
  public static KeyColumn of(String name, Type type) {
    if (type == Type.DECIMAL) {
      throw new IllegalArgumentException("A decimal column needs its precision and scale");
    }
    return new KeyColumn(name, type, 0, 0);
  }

  /** A column of {@code precision} digits, {@code scale} of them after the point. */
  public static KeyColumn decimal(String name, int precision, int scale) {
    return new KeyColumn(name, Type.DECIMAL, precision, scale);
  }

  /** The column's name in results. */
  public String name() {
    return name;
  }

  /** The column's type in results. */
  public Type type() {
    return type;
  }

  /** A decimal's number of digits, and 0 for other types. */
  public int precision() {
    return precision;
  }

  /** A decimal's number of digits after the point, and 0 for other types. */
  public int scale() {
    return scale;
  }

  /** This column, with a type that also holds every value of {@code other}. */
  KeyColumn widenedFor(KeyColumn other) {
    if (type.isInteger() && other.type.isInteger()) {
      return type.compareTo(other.type) >= 0 ? this : of(name, other.type);
    }
    return hasTypeOf(other) ? this : of(name, Type.STRING);
  }

  private boolean hasTypeOf(KeyColumn other) {
    return type == other.type && precision == other.precision && scale == other.scale;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyColumn column && name.equals(column.name) && hasTypeOf(column);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, type, precision, scale);
  }

  /** Such as {@code price decimal(9,2)}. */
  @Override
  public String toString() {
    String digits = type == Type.DECIMAL ? "(" + precision + "," + scale + ")" : "";
    return name + " " + type.name().toLowerCase(Locale.ROOT) + digits;
  }
}

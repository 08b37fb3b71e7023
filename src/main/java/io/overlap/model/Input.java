package io.overlap.model;

import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.function.Consumer;

/** One side of an operation, and how to read it. Immutable: each {@code with} returns a copy. */
public final class Input implements Serializable, Cloneable {
  /** The encoding under which keys are raw bytes, neither checked nor converted. */
  public static final String RAW_BYTES = "bytes";

  private static final long serialVersionUID = 1L;

  private final String location;
  private String encoding = "UTF-8";
  private BadRecords badRecords = BadRecords.FAIL;

  private Input(String location) {
    this.location = location;
  }

  /** A file, a folder (read recursively) or a glob, on any Hadoop file system. */
  public static Input of(String location) {
    if (location.isEmpty()) {
      throw new UsageException("An input's name is empty. Give a file, a folder or a glob.");
    }
    return new Input(location);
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

  /** The path or glob, as it was given. */
  public String location() {
    return location;
  }

  /** A charset's canonical name, or {@link #RAW_BYTES}. */
  public String encoding() {
    return encoding;
  }

  /** What a bad record does. */
  public BadRecords badRecords() {
    return badRecords;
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

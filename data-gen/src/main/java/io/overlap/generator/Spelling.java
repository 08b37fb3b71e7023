package io.overlap.generator;

import io.overlap.kernel.keys.Decimals;

/** Writes a value as a key. Different values give different keys. */
public interface Spelling {
  /** The room that {@link #write} needs. It may overwrite bytes past the end of the key. */
  int ROOM_BYTES = 256;

  /** Writes the key at {@code start} and returns its end. */
  int write(long value, byte[] bytes, int start);

  static Spelling of(Keys keys) {
    return switch (keys) {
      case QUERIES -> QueryText::write;
      case URLS -> UrlText::write;
      default -> Decimals::format;
    };
  }
}

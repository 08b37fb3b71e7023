package io.overlap.input;

import io.overlap.model.Formats;
import io.overlap.model.Input;
import io.overlap.spark.Run;
import java.util.Optional;

/** The formats whose files hold nothing but keys. */
final class KeyFiles {
  private KeyFiles() {}

  /** The keys as they stand, with no SQL and no normalization; empty for any other format. */
  static Optional<Source> open(
      Run run, Input input, String format, InputFiles files, ReadSettings settings) {
    return switch (format) {
      case Formats.TEXT -> Optional.of(new TextSource(run, input, files, settings.maxKeyBytes()));
      default -> Optional.empty();
    };
  }
}

package io.overlap.input;

import io.overlap.model.Input;
import io.overlap.model.RoaringFormat;
import io.overlap.model.internal.Formats;
import io.overlap.spark.Run;
import java.util.Optional;

/** The formats whose files hold nothing but keys. */
final class KeyFiles {
  private KeyFiles() {}

  /** The keys as they stand, with no SQL and no normalization; empty for any other format. */
  static Optional<Source> open(
      Run run, Input input, String format, InputFiles files, ReadSettings settings) {
    return switch (format) {
      case Formats.TEXT ->
          Optional.of(
              settings.integers()
                  ? new IntegerTextSource(run, input, files, settings.maxKeyBytes())
                  : new TextSource(run, input, files, settings.maxKeyBytes()));
      case Formats.U32LE -> Optional.of(new RawIntegerSource(run, input, files, Integer.BYTES));
      case Formats.I64LE -> Optional.of(new RawIntegerSource(run, input, files, Long.BYTES));
      case Formats.ROARING ->
          Optional.of(new RoaringSource(run, input, files, RoaringFormat.ROARING));
      case Formats.ROARING64 ->
          Optional.of(new RoaringSource(run, input, files, RoaringFormat.ROARING64));
      default -> Optional.empty();
    };
  }
}

package io.overlap.cli.options;

import io.overlap.model.internal.Sizes;
import picocli.CommandLine.ITypeConverter;

/** Reads a size such as {@code 5m} as bytes. */
final class SizeConverter implements ITypeConverter<Long> {
  @Override
  public Long convert(String text) {
    return Sizes.parse(text);
  }
}

package io.overlap.cli.options;

import io.overlap.generator.Counts;
import picocli.CommandLine.ITypeConverter;

/** Reads a count of rows, keys or bits. */
public final class CountConverter implements ITypeConverter<Long> {
  @Override
  public Long convert(String text) {
    return Counts.parse(text);
  }
}

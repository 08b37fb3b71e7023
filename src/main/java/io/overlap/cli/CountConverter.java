package io.overlap.cli;

import io.overlap.generator.Counts;
import picocli.CommandLine.ITypeConverter;

/** Reads a count of rows, keys or bits. */
final class CountConverter implements ITypeConverter<Long> {
  @Override
  public Long convert(String text) {
    return Counts.parse(text);
  }
}

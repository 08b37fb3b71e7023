package io.overlap.model;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a comparison is presented. Immutable: each {@code with} checks its value and copies. */
public final class CompareOptions {
  /** The most example keys that a region can have. */
  public static final int MAX_SAMPLES = 100;

  private final List<String> names;
  private final int samples;
  private final @Nullable String pageLocation;
  private final boolean overwrite;

  private CompareOptions(
      List<String> names, int samples, @Nullable String pageLocation, boolean overwrite) {
    this.names = names;
    this.samples = samples;
    this.pageLocation = pageLocation;
    this.overwrite = overwrite;
  }

  /** Inputs labelled by their file names, no example keys and no page. */
  public static CompareOptions defaults() {
    return new CompareOptions(List.of(), 0, null, false);
  }

  /** Labels the inputs, in order. By default their file names do. */
  public CompareOptions withNames(List<String> labels) {
    List<String> stripped = labels.stream().map(String::strip).toList();
    if (stripped.contains("")) {
      throw new UsageException("--names holds an empty name. Give one for each input, as old,new.");
    }
    return new CompareOptions(stripped, samples, pageLocation, overwrite);
  }

  /** Puts example keys of each region into the report and the page. By default they hold none. */
  public CompareOptions withSamples(int count) {
    if (count < 0 || count > MAX_SAMPLES) {
      throw new UsageException(
          "--samples must be from 0 to %s, not %s. To get every key, use -o."
              .formatted(MAX_SAMPLES, count));
    }
    return new CompareOptions(names, count, pageLocation, overwrite);
  }

  /**
   * Writes the comparison as one HTML file, on any Hadoop file system. By default there is none.
   */
  public CompareOptions withPage(String location) {
    if (location.isEmpty()) {
      throw new UsageException("The page's name is empty. Give --html a file.");
    }
    return new CompareOptions(names, samples, location, overwrite);
  }

  /** Lets the page replace any file. By default it replaces only an earlier page. */
  public CompareOptions withPageOverwrite() {
    return new CompareOptions(names, samples, pageLocation, true);
  }

  /** Whether the page may replace any file. */
  public boolean pageOverwrites() {
    return overwrite;
  }

  /** The inputs' labels, or none if they were not set. */
  public List<String> names() {
    return names;
  }

  /** The most example keys for each region. */
  public int samples() {
    return samples;
  }

  /** Where the page is written, if anywhere. */
  public Optional<String> page() {
    return Optional.ofNullable(pageLocation);
  }
}

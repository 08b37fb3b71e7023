package io.overlap.model;

import org.jspecify.annotations.Nullable;

/**
 * Where a Bloom filter is saved. An earlier filter stays intact until its replacement is complete.
 * Start from {@link #to} or {@link #inPlace}; each {@code with} returns a copy.
 *
 * @param location a path on any Hadoop file system, or null for the filter that is being changed
 * @param overwrites whether something that is already at {@code location} may be replaced
 * @param allowsOverfill whether keys may push the filter past 1.5 times its promised rate
 * @param allowsUnverifiedRemoval whether keys may be removed that are not known to be members
 */
public record FilterOutput(
    @Nullable String location,
    boolean overwrites,
    boolean allowsOverfill,
    boolean allowsUnverifiedRemoval) {
  /** Internal: refuses an empty location. */
  public FilterOutput {
    if (location != null && location.isEmpty()) {
      throw new UsageException("The output's name is empty. Give a path for the filter.");
    }
  }

  /** A new file, or a new folder if the filter is sharded. */
  public static FilterOutput to(String location) {
    return new FilterOutput(location, false, false, false);
  }

  /** The path of the filter that is being changed. */
  public static FilterOutput inPlace() {
    return new FilterOutput(null, true, false, false);
  }

  /** Replaces an earlier output. By default one is refused. */
  public FilterOutput withOverwrite() {
    return new FilterOutput(location, true, allowsOverfill, allowsUnverifiedRemoval);
  }

  /** Saves an overfilled filter with a warning. By default one is refused. */
  public FilterOutput withOverfill() {
    return new FilterOutput(location, overwrites, true, allowsUnverifiedRemoval);
  }

  /**
   * Saves a filter from which keys were removed with no check against its real members, so that it
   * may have lost some. By default such a removal is refused.
   */
  public FilterOutput withUnverifiedRemoval() {
    return new FilterOutput(location, overwrites, allowsOverfill, true);
  }
}

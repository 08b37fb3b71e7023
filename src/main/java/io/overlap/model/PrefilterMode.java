package io.overlap.model;

/**
 * Whether an exact intersect or subtract drops the keys that cannot match before it shuffles them.
 */
public enum PrefilterMode {
  /** Where the inputs' sizes and a sample of their keys say that it saves time. */
  AUTO,
  /** Always, even if an input must be copied to disk so that it can be read twice. */
  ON,
  /** Never. */
  OFF,
  /** Always, and by comparing fingerprints even where a Bloom filter could be broadcast. */
  FINGERPRINTS
}

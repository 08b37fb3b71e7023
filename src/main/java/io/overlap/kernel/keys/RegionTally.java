package io.overlap.kernel.keys;

import io.overlap.model.UsageException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Counts distinct keys by their {@link Selection#regions} state. A region's samples are its keys
 * with the lowest hashes, so they are uniform and independent of the order of adding and merging.
 */
public final class RegionTally implements Serializable {
  /** Every region of 16 inputs. More inputs can be compared if most of their regions are empty. */
  public static final int MAX_REGIONS = 1 << 16;

  /** A longer sample is cut to this length. */
  public static final int MAX_SAMPLE_BYTES = 256;

  private static final long serialVersionUID = 1L;
  private static final long SAMPLE_SEED = 0x73616D706C65L;
  private static final int RECENT_SLOTS = 1 << 12;

  private final int wantedSamples;
  private final HashMap<Integer, Region> regions = new HashMap<>();

  public RegionTally(int wantedSamples) {
    this.wantedSamples = wantedSamples;
  }

  /** Adds batches of keys that no other batch holds. */
  public RegionTally addAll(Iterable<KeyBatch> batches) {
    // Avoids a map lookup, and boxing the state, for nearly every key.
    Region[] recent = new Region[RECENT_SLOTS];
    long[] hashes = new long[KeyBatch.CAPACITY];
    for (KeyBatch keys : batches) {
      for (int i = 0; i < keys.size(); i++) {
        region(keys.state(i), recent).count++;
      }
      if (wantedSamples > 0) {
        KeyHash.FAST.hash(keys, SAMPLE_SEED, hashes);
        for (int i = 0; i < keys.size(); i++) {
          Region region = region(keys.state(i), recent);
          if (hashes[i] <= region.highestWantedHash) {
            region.samples.put(hashes[i], startOf(keys, i));
            region.keepLowest(samplesPerRegion());
          }
        }
      }
    }
    return this;
  }

  /** Adds a tally of other keys. */
  public RegionTally mergeInPlace(RegionTally other) {
    other.regions.forEach(
        (state, theirs) -> {
          Region ours = region(state);
          ours.count += theirs.count;
          ours.samples.putAll(theirs.samples);
        });
    regions.values().forEach(region -> region.keepLowest(samplesPerRegion()));
    return this;
  }

  /** The states of the regions that hold a key. */
  public Set<Integer> states() {
    return Set.copyOf(regions.keySet());
  }

  public long count(int state) {
    Region region = regions.get(state);
    return region == null ? 0 : region.count;
  }

  /** The keys that are in every input whose bit is set in {@code inputs}, and perhaps in others. */
  public long countInAllOf(int inputs) {
    return regions.values().stream()
        .filter(region -> (region.state & inputs) == inputs)
        .mapToLong(region -> region.count)
        .sum();
  }

  public List<byte[]> samples(int state) {
    Region region = regions.get(state);
    return region == null
        ? List.of()
        : region.samples.values().stream().limit(samplesPerRegion()).toList();
  }

  /**
   * As many as were wanted, or fewer where all regions together would exceed {@link #MAX_REGIONS}.
   */
  public int samplesPerRegion() {
    return Math.min(wantedSamples, MAX_REGIONS / Math.max(1, regions.size()));
  }

  private Region region(int state, Region[] recent) {
    int slot = state & (RECENT_SLOTS - 1);
    if (recent[slot] == null || recent[slot].state != state) {
      recent[slot] = region(state);
    }
    return recent[slot];
  }

  private Region region(int state) {
    Region region = regions.computeIfAbsent(state, Region::new);
    if (regions.size() > MAX_REGIONS) {
      throw new UsageException(
          String.format(
              Locale.ROOT,
              "These inputs make more than %,d regions. Compare at most 16 of them at a time.",
              MAX_REGIONS));
    }
    return region;
  }

  private static byte[] startOf(KeyBatch keys, int index) {
    int start = keys.offset(index);
    return Arrays.copyOfRange(
        keys.bytes(), start, start + Math.min(keys.length(index), MAX_SAMPLE_BYTES));
  }

  private static final class Region implements Serializable {
    private static final long serialVersionUID = 1L;

    final int state;
    final TreeMap<Long, byte[]> samples = new TreeMap<>();
    long count;
    long highestWantedHash = Long.MAX_VALUE;

    Region(int state) {
      this.state = state;
    }

    void keepLowest(int most) {
      while (samples.size() > most) {
        Map.Entry<Long, byte[]> dropped = samples.pollLastEntry();
        highestWantedHash = dropped.getKey();
      }
    }
  }
}

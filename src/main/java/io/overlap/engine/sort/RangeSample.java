package io.overlap.engine.sort;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyRanges;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** The starts of some keys of a partition, evenly spaced by bytes, from which ranges are chosen. */
final class RangeSample implements Serializable {
  private static final long serialVersionUID = 1L;

  // Together these two bound what the driver collects at 64 MiB, up to 131,072 partitions.
  private static final int MAX_PREFIX_BYTES = 256;
  private static final int MAX_SAMPLES = 1 << 17;
  private static final int MAX_SAMPLES_OF_ONE = 512;

  private final ArrayList<byte[]> prefixes = new ArrayList<>();
  private long bytes;

  /** Reads up to {@code maxBytes} of one of so many {@code partitions}. */
  static RangeSample of(Iterator<KeyBatch> batches, int partitions, long maxBytes) {
    int wanted = Math.max(1, Math.min(MAX_SAMPLES_OF_ONE, MAX_SAMPLES / partitions));
    var sample = new RangeSample();
    long stride = 1;
    for (long nextAt = 0; sample.bytes < maxBytes && batches.hasNext(); ) {
      KeyBatch keys = batches.next();
      for (int i = 0; i < keys.size(); i++) {
        sample.bytes += keys.length(i) + 1;
        if (sample.bytes > nextAt) {
          int offset = keys.offset(i);
          sample.prefixes.add(
              Arrays.copyOfRange(
                  keys.bytes(), offset, offset + Math.min(MAX_PREFIX_BYTES, keys.length(i))));
          if (sample.prefixes.size() == 2 * wanted) {
            sample.halve();
            stride = sample.bytes / wanted;
          }
          nextAt = sample.bytes + stride - 1;
        }
      }
    }
    return sample;
  }

  /** What was read. */
  long bytes() {
    return bytes;
  }

  /** At most {@code count} ranges of about equal bytes. */
  static KeyRanges ranges(List<RangeSample> samples, int count) {
    List<Map.Entry<byte[], Double>> all = new ArrayList<>();
    for (RangeSample sample : samples) {
      sample.prefixes.forEach(
          prefix -> all.add(Map.entry(prefix, (double) sample.bytes / sample.prefixes.size())));
    }
    all.sort(Map.Entry.comparingByKey(Arrays::compareUnsigned));
    double rangeBytes = samples.stream().mapToDouble(RangeSample::bytes).sum() / count;
    List<byte[]> starts = new ArrayList<>();
    double filled = 0;
    for (int i = 1; i < all.size() && starts.size() + 1 < count; i++) {
      filled += all.get(i - 1).getValue();
      if (filled >= rangeBytes && !Arrays.equals(all.get(i - 1).getKey(), all.get(i).getKey())) {
        starts.add(all.get(i).getKey());
        filled = Math.min(rangeBytes / 2, filled - rangeBytes);
      }
    }
    return new KeyRanges(starts);
  }

  private void halve() {
    for (int i = 0; i < prefixes.size() / 2; i++) {
      prefixes.set(i, prefixes.get(2 * i + 1));
    }
    prefixes.subList(prefixes.size() / 2, prefixes.size()).clear();
  }
}

package io.overlap.store;

import io.overlap.kernel.roaring.RoaringIndex;
import io.overlap.kernel.roaring.RoaringInput;
import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * A set of signed 64-bit integers in memory, loaded from and saved to portable Roaring files. It
 * takes about as much heap as its file has bytes, and some 200 bytes more for each range of 2^32
 * values in use. Any number of threads may read a set that none is changing.
 */
public final class IntegerSet {
  // A non-empty bitmap of lower halves for each upper half, in signed order.
  private final NavigableMap<Integer, RoaringBitmap> buckets = new TreeMap<>();

  /** An empty set. */
  public IntegerSet() {}

  /** Loads a file in the {@linkplain RoaringFormat#ofFileName layout that its name implies}. */
  public static IntegerSet load(Path path) throws IOException {
    return load(path, RoaringFormat.ofFileName(path.toString()));
  }

  /**
   * Loads a file of the given layout.
   *
   * @throws UsageException if it is damaged
   */
  public static IntegerSet load(Path path, RoaringFormat format) throws IOException {
    // RoaringBitmap does not validate its input, so the whole file is checked first.
    try (IntegerSetFile file = IntegerSetFile.open(path, format)) {
      file.info();
    }
    return parse(Files.newInputStream(path), format);
  }

  /**
   * Reads the bytes of a file, which messages call {@code name}.
   *
   * @throws UsageException if it is damaged
   */
  public static IntegerSet fromBytes(String name, byte[] bytes, RoaringFormat format) {
    var input =
        new RoaringInput(
            name,
            format,
            bytes.length,
            (position, into, offset, length) ->
                System.arraycopy(bytes, (int) position, into, offset, length));
    try {
      RoaringIndex.of(input).describe(input);
      return parse(new ByteArrayInputStream(bytes), format);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static IntegerSet parse(InputStream checked, RoaringFormat format) throws IOException {
    var set = new IntegerSet();
    boolean wide = format == RoaringFormat.ROARING64;
    try (var in = new DataInputStream(new BufferedInputStream(checked))) {
      byte[] scratch = new byte[8192];
      for (long left = wide ? Long.reverseBytes(in.readLong()) : 1; left > 0; left--) {
        int upperHalf = wide ? Integer.reverseBytes(in.readInt()) : 0;
        var bucket = new RoaringBitmap();
        bucket.deserialize(in, scratch);
        if (!bucket.isEmpty()) {
          set.buckets.put(upperHalf, bucket);
        }
      }
    }
    return set;
  }

  /** Whether the set holds {@code value}. */
  public boolean contains(long value) {
    RoaringBitmap bucket = buckets.get(upperHalf(value));
    return bucket != null && bucket.contains((int) value);
  }

  /** Sets {@code value}, and returns whether it was absent. */
  public boolean add(long value) {
    return buckets
        .computeIfAbsent(upperHalf(value), unused -> new RoaringBitmap())
        .checkedAdd((int) value);
  }

  /** Clears {@code value}, and returns whether it was present. */
  public boolean remove(long value) {
    RoaringBitmap bucket = buckets.get(upperHalf(value));
    if (bucket == null || !bucket.checkedRemove((int) value)) {
      return false;
    }
    if (bucket.isEmpty()) {
      buckets.remove(upperHalf(value));
    }
    return true;
  }

  /** The number of values. */
  public long count() {
    return buckets.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  /** The values in ascending signed order. The set must not change while they are read. */
  public LongStream values() {
    return buckets.entrySet().stream()
        .flatMapToLong(
            bucket -> bucket.getValue().stream().mapToLong(low -> join(bucket.getKey(), low)));
  }

  /** Saves in the {@linkplain RoaringFormat#ofFileName layout that the name implies}. */
  public void save(Path path) throws IOException {
    save(path, RoaringFormat.ofFileName(path.toString()));
  }

  /**
   * Saves in the given layout. An existing file is replaced in one step, once the new one is
   * complete. Saving compacts the set in place, so it counts as a change for other threads.
   *
   * @throws UsageException if a value does not fit the layout
   */
  public void save(Path path, RoaringFormat format) throws IOException {
    buckets.forEach(
        (upperHalf, bucket) ->
            Formats.requireRoomFor(format, join(upperHalf, bucket.first()), path.toString()));
    if (Files.isDirectory(path)) {
      throw new FileSystemException(path.toString(), null, "Is a directory");
    }
    Replacement.write(
        path,
        staged -> {
          try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(staged))) {
            write(new DataOutputStream(out), format);
          }
        });
  }

  private void write(DataOutputStream out, RoaringFormat format) throws IOException {
    buckets.values().forEach(RoaringBitmap::runOptimize);
    if (format == RoaringFormat.ROARING) {
      buckets.getOrDefault(0, new RoaringBitmap()).serialize(out);
      return;
    }
    out.writeLong(Long.reverseBytes(buckets.size()));
    writeBuckets(out, buckets.tailMap(0));
    writeBuckets(out, buckets.headMap(0));
  }

  private static void writeBuckets(DataOutputStream out, Map<Integer, RoaringBitmap> buckets)
      throws IOException {
    for (Map.Entry<Integer, RoaringBitmap> bucket : buckets.entrySet()) {
      out.writeInt(Integer.reverseBytes(bucket.getKey()));
      bucket.getValue().serialize(out);
    }
  }

  private static int upperHalf(long value) {
    return (int) (value >> Integer.SIZE);
  }

  private static long join(int upperHalf, int lowerHalf) {
    return (long) upperHalf << Integer.SIZE | Integer.toUnsignedLong(lowerHalf);
  }
}

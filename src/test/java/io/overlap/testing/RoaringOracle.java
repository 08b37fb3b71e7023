package io.overlap.testing;

import io.overlap.model.RoaringFormat;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Saved sets as the RoaringBitmap library reads and writes them, in the layout of their name. */
public final class RoaringOracle {
  private RoaringOracle() {}

  /** The values in signed order. */
  public static long[] read(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    if (RoaringFormat.ofFileName(file.toString()) == RoaringFormat.ROARING) {
      // This class finds containers by the stored offsets, which the others skip.
      return new ImmutableRoaringBitmap(ByteBuffer.wrap(bytes))
          .stream().mapToLong(Integer::toUnsignedLong).toArray();
    }
    var bitmap = new Roaring64NavigableMap();
    bitmap.deserializePortable(new DataInputStream(new ByteArrayInputStream(bytes)));
    return Arrays.stream(bitmap.toArray()).sorted().toArray();
  }

  public static Path write(Path file, long... values) throws IOException {
    try (var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      if (RoaringFormat.ofFileName(file.toString()) == RoaringFormat.ROARING) {
        var bitmap = new RoaringBitmap();
        Arrays.stream(values).forEach(value -> bitmap.add((int) value));
        bitmap.runOptimize();
        bitmap.serialize(out);
      } else {
        var bitmap = new Roaring64NavigableMap();
        bitmap.add(values);
        bitmap.runOptimize();
        bitmap.serializePortable(out);
      }
    }
    return file;
  }
}

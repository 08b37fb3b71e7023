package io.overlap.output.format;

import io.overlap.model.OverlapException;
import io.overlap.spark.Run;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.apache.spark.api.java.JavaRDD;

/**
 * A result persisted on the executors' disks, to be copied through the driver a few megabytes at a
 * time. It is computed in parallel and in full first, so a job that fails prints nothing.
 */
public final class StagedStream {
  private static final int WINDOW_BYTES = 16 << 20;

  private final byte[] header;
  private final JavaRDD<Chunk> chunks;
  private final int windowBytes;
  private final List<Window> windows;

  /** Consecutive chunks of one partition. */
  private static final class Window implements Serializable {
    private static final long serialVersionUID = 1L;

    int partition;
    long firstChunk;
    long chunks;
    long records;
    long bytes;
    long checksum;
  }

  /** Computes the result. */
  public StagedStream(Run run, EncodedResult result) {
    this(run, result, WINDOW_BYTES);
  }

  StagedStream(Run run, EncodedResult result, int windowBytes) {
    this.windowBytes = windowBytes;
    header = result.header();
    chunks = run.persist(result.chunks());
    windows =
        chunks
            .mapPartitionsWithIndex((partition, all) -> measure(partition, all, windowBytes), false)
            .collect();
  }

  public long records() {
    return windows.stream().mapToLong(window -> window.records).sum();
  }

  /** Stops early, and quietly, if the stream's reader has closed it. */
  public void copyTo(OutputStream out) throws IOException {
    try {
      out.write(header);
      for (int from = 0; from < windows.size(); ) {
        List<Window> group = groupAt(from);
        for (byte[] bytes : fetch(group)) {
          out.write(bytes);
        }
        from += group.size();
      }
      out.flush();
    } catch (ClosedChannelException expected) {
      // The reader has all that it wants, as with `| head`.
    }
  }

  private static Iterator<Window> measure(int partition, Iterator<Chunk> chunks, int windowBytes) {
    List<Window> windows = new ArrayList<>();
    for (long seen = 0; chunks.hasNext(); ) {
      var window = new Window();
      window.partition = partition;
      window.firstChunk = seen;
      var checksum = new CRC32C();
      for (; window.bytes < windowBytes && chunks.hasNext(); window.chunks++) {
        Chunk chunk = chunks.next();
        window.records += chunk.records();
        window.bytes += chunk.bytes().length;
        checksum.update(chunk.bytes());
      }
      window.checksum = checksum.getValue();
      seen += window.chunks;
      if (window.bytes > 0) {
        windows.add(window);
      }
    }
    return windows.iterator();
  }

  // Only a partition's last window can be less than full, so a group has at most one window of each
  // partition.
  private List<Window> groupAt(int from) {
    int to = from;
    for (long bytes = 0; to < windows.size() && bytes < windowBytes; to++) {
      bytes += windows.get(to).bytes;
    }
    return windows.subList(from, to);
  }

  private List<byte[]> fetch(List<Window> group) {
    Map<Integer, Window> wanted = new HashMap<>();
    group.forEach(window -> wanted.put(window.partition, window));
    List<byte[]>[] fetched =
        chunks
            .mapPartitionsWithIndex(
                (partition, all) ->
                    List.of(read(all, wanted.getOrDefault(partition, new Window()))).iterator(),
                false)
            .collectPartitions(group.stream().mapToInt(window -> window.partition).toArray());
    return Arrays.stream(fetched).map(one -> one.get(0)).toList();
  }

  // A partition that was lost and computed again holds the same records in another order. That is
  // harmless if the window is all of it; otherwise records could be printed twice or never.
  private static byte[] read(Iterator<Chunk> chunks, Window window) {
    var bytes = new ByteArrayOutputStream(Math.toIntExact(window.bytes));
    var checksum = new CRC32C();
    for (long i = 0; i < window.firstChunk + window.chunks && chunks.hasNext(); i++) {
      Chunk chunk = chunks.next();
      if (i >= window.firstChunk) {
        bytes.writeBytes(chunk.bytes());
        checksum.update(chunk.bytes());
      }
    }
    boolean whole = window.firstChunk == 0 && !chunks.hasNext() && bytes.size() == window.bytes;
    if (!whole && checksum.getValue() != window.checksum) {
      throw new OverlapException(
          "An executor was lost while the result was being printed. Run again, or write with -o.");
    }
    return bytes.toByteArray();
  }
}

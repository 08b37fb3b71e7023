package io.overlap.sql.task;

import io.overlap.engine.buckets.Combiner;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyArena;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.KeyPacker;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Queue;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * Packs the rows of one map task into {@link BlockRows}. The same rows in the same order give the
 * same blocks. For each row, the caller:
 *
 * <ol>
 *   <li>may ask {@link #absorbsShortKey}, and goes on to the next row if so;
 *   <li>writes the {@link #key}, and goes on to the next row if {@link #absorbsKey};
 *   <li>if the contents have values, calls {@link #putOrder} for any order, and writes the {@link
 *       #values};
 *   <li>calls {@link #endRow}, and takes blocks from {@link #poll} if that says so.
 * </ol>
 *
 * <p>The values travel as the key's rank. For the first row of a key, the rank is {@code | order |
 * position | values | where the values start, 4 bytes |}, so that the lowest rank wins.
 */
public final class RowPacker {
  private static final long MAX_COMBINER_BYTES = 128 << 20;
  private static final int ROW_INDEX_BITS = 40;

  /**
   * What all tasks of one input share.
   *
   * @param side which input of an operator it is, where several share an exchange
   */
  public record Settings(
      Contents contents,
      int side,
      int partitions,
      ColumnLayout key,
      SortKey order,
      ColumnLayout values,
      long taskMemoryBytes,
      long blockBufferBytes,
      SQLMetric sentRows,
      SQLMetric sentRowBytes)
      implements Serializable {
    /** Whether a key with no null fits in two words, and a repeated one needs only be counted. */
    public boolean hasShortKeys() {
      return contents != Contents.ROWS
          && order.isEmpty()
          && key.fixedBytes() > 0
          && key.fixedBytes() <= 2 * Long.BYTES;
    }
  }

  private final Settings settings;
  private final Contents contents;
  private final boolean hasValues;
  private final KeyArena arena = new KeyArena();
  private final KeyBuffer buffer = arena.buffer();
  private final ColumnWriter key;
  private final ColumnWriter values;
  private final KeyBatch batch = new KeyBatch();
  private final int[] rankBytes = new int[KeyBatch.CAPACITY];
  private final int[] buckets = new int[KeyBatch.CAPACITY];
  private final Routes routes;
  private final int paddingBytes;
  private final TaskMemory memory;
  private final boolean dropsRepeats;
  private final Queue<InternalRow> ready = new ArrayDeque<>();
  private @Nullable Combiner combiner;
  private @Nullable ShortKeys shortKeys;
  private @Nullable KeyPacker packer;
  private long position = (long) TaskContext.getPartitionId() << ROW_INDEX_BITS;
  private int keyEnd;

  public RowPacker(Settings settings) {
    this.settings = settings;
    contents = settings.contents;
    hasValues = contents.hasValues();
    key = new ColumnWriter(settings.key, buffer);
    values = new ColumnWriter(settings.values, buffer);
    routes = new Routes(settings.partitions);
    paddingBytes = Long.BYTES + settings.key.paddingBytes() + settings.values.paddingBytes();
    memory =
        TaskMemory.openFixed(
            Math.min(MAX_COMBINER_BYTES, settings.taskMemoryBytes / 4) + packerBytes());
    combiner = contents == Contents.ROWS ? null : new Combiner(contents.selection(), memory);
    dropsRepeats = settings.order.isEmpty();
    shortKeys = settings.hasShortKeys() ? new ShortKeys() : null;
    memory.reserve(packerBytes());
  }

  /**
   * Returns true if nothing more is needed of the row with this {@linkplain Settings#hasShortKeys
   * short} key, which is not written yet. The two words are the key's bytes after the null bits.
   */
  public boolean absorbsShortKey(long first, long second) {
    return shortKeys != null
        && shortKeys.add(first, second) > (contents == Contents.COUNTS ? 0 : 1);
  }

  public ColumnWriter key() {
    return key;
  }

  /**
   * Ends the key. Returns true if an earlier row had it, and nothing more of this one is needed.
   */
  public boolean absorbsKey() {
    int start = key.rowStart();
    keyEnd = buffer.length();
    if (dropsRepeats
        && combiner != null
        && combiner.absorbIfHeld(buffer.bytes(), start, keyEnd - start)) {
      buffer.truncate(start);
      return true;
    }
    return false;
  }

  public void putOrder(UnsafeRow row) {
    settings.order.append(row, buffer);
  }

  /** The writer of the row's values. Call it exactly once for each row. */
  public ColumnWriter values() {
    if (contents == Contents.FIRST_ROWS) {
      SortKey.append(position++, buffer);
    }
    return values;
  }

  /** Returns whether blocks are ready. */
  public boolean endRow() {
    if (hasValues) {
      if (contents == Contents.FIRST_ROWS) {
        values.put(values.rowStart() - keyEnd);
      }
      rankBytes[arena.size()] = buffer.length() - keyEnd;
    }
    arena.endKey();
    if (arena.hasRoom()) {
      return false;
    }
    sendBatch();
    return !ready.isEmpty();
  }

  /** Makes the last blocks ready. It may be called again. */
  public void finish() {
    if (arena.size() > 0) {
      sendBatch();
    }
    if (combiner != null) {
      drain(combiner);
      combiner = null;
    }
    if (shortKeys != null && contents == Contents.COUNTS) {
      shortKeys.forEach(this::addCounted);
      sendCounted();
    }
    shortKeys = null;
    if (packer != null) {
      for (Block block = packer.flushNext(); block != null; block = packer.flushNext()) {
        emit(block, settings.side);
      }
      if (contents == Contents.KEYS_AND_NULLS) {
        sendMarkers();
      }
      packer = null;
    }
    memory.close();
  }

  /** The next block that is ready, or null. */
  public @Nullable InternalRow poll() {
    return ready.poll();
  }

  /** The blocks of {@code rows}, where no code is generated for the whole stage. */
  public Iterator<InternalRow> pack(
      Iterator<InternalRow> rows,
      UnsafeProjection toKey,
      UnsafeProjection toOrder,
      UnsafeProjection toValues) {
    return Tasks.iterate(
        () -> {
          while (ready.isEmpty() && rows.hasNext()) {
            InternalRow row = rows.next();
            key.putAll(toKey.apply(row));
            if (absorbsKey()) {
              continue;
            }
            if (hasValues) {
              putOrder(toOrder.apply(row));
              values().putAll(toValues.apply(row));
            }
            endRow();
          }
          if (ready.isEmpty()) {
            finish();
          }
          return poll();
        });
  }

  private void sendBatch() {
    Tasks.checkNotKilled();
    arena.moveTo(batch);
    if (hasValues) {
      Arrays.fill(batch.withCounts(), 1);
      for (int i = 0; i < batch.size(); i++) {
        batch.shorten(i, rankBytes[i]);
        batch.setRank(i, batch.offset(i) + batch.length(i), rankBytes[i]);
      }
    }
    send(combiner == null ? batch : combiner.absorb(batch));
    if (combiner != null && combiner.mustDrain()) {
      drain(combiner);
    }
  }

  private void addCounted(long first, long second, long count) {
    key.start();
    key.put(first);
    key.put(second);
    buffer.truncate(buffer.length() - 2 * Long.BYTES + settings.key.fixedBytes());
    batch.withCounts()[arena.size()] = count;
    arena.endKey();
    if (!arena.hasRoom()) {
      sendCounted();
    }
  }

  private void sendCounted() {
    arena.moveTo(batch);
    send(batch);
  }

  private void drain(Combiner table) {
    for (KeyBatch held = table.drain(); held != null; held = table.drain()) {
      send(held);
    }
  }

  private void send(KeyBatch keys) {
    if (keys.size() == 0) {
      return;
    }
    if (packer == null) {
      packer = newPacker(settings.blockBufferBytes);
    }
    route(keys);
    packer.add(keys, buckets, block -> emit(block, settings.side));
    settings.sentRows.add(keys.size());
    settings.sentRowBytes.add((long) keys.size() * paddingBytes);
  }

  private void route(KeyBatch keys) {
    ColumnLayout layout = settings.key;
    for (int i = 0; i < keys.size(); i++) {
      buckets[i] = routes.bucketOf(layout.hash(keys.bytes(), keys.offset(i)));
    }
  }

  // With no buffer, a packer hands on each key at once.
  private void sendMarkers() {
    for (int bucket = 0; key.sawNull() && bucket < settings.partitions; bucket++) {
      emit(new Block(bucket, new byte[0]), BlockRows.HAS_NULL);
    }
    key.start();
    key.putNull(0);
    arena.endKey();
    arena.moveTo(batch);
    route(batch);
    newPacker(0).add(batch, buckets, block -> emit(block, BlockRows.HAS_ROWS));
  }

  private void emit(Block block, int side) {
    ready.add(BlockRows.of(routes.of(block.bucket()), side, block.bytes()));
    settings.sentRowBytes.add(block.bytes().length);
  }

  private KeyPacker newPacker(long budgetBytes) {
    return new KeyPacker(settings.partitions, budgetBytes, 1, contents.selection().layout());
  }

  private long packerBytes() {
    return KeyPacker.memoryBytes(settings.partitions, settings.blockBufferBytes);
  }
}

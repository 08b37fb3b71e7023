package io.overlap.kernel.integers;

import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.kernel.keys.ValueSink;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Packs one side's values for the shuffle, in the form that suits each of the {@link ValueCells},
 * without knowing their distribution in advance. A value's bucket depends on its cell alone.
 *
 * <p>A cell that keeps receiving values owns a buffer (a slot), and is shuffled as offsets of 9 to
 * 18 bits. Once a cell has sent about as many bytes as its bit arrays would take, its later values
 * are collapsed into bit arrays, so neither a narrow range nor a hot value skews the reduce task.
 * All other values are shuffled as longs.
 */
public final class ValuePacker implements ValueSink {
  /** How many neighbouring cells can hold a slot at once. */
  public static final int SLOTS = 1 << 12;

  private static final int SLOT_SHIFT = Long.SIZE - Integer.numberOfTrailingZeros(SLOTS);
  private static final long NO_CELL = Long.MIN_VALUE;
  private static final int[] NO_ROOM = {};
  private static final int STAGE_SIZE = 32;
  private static final int GROWTH = 4;
  // Fewer offsets are not worth a block.
  private static final int MIN_OFFSETS = 24;
  // A cell loses its slot once misses by other cells exceed its own values by this many.
  private static final int EVICTION_MARGIN = 64;
  private static final int BLOCKS_BEFORE_COLLAPSE = 32;

  // If fewer than one value in this many gets a slot, looking for slots costs more than it saves,
  // so the next few batches are written as longs.
  private static final int SPARSE_SHARE = 32;
  private static final int LISTED_BATCHES = 3;

  private final ValueBlockWriter writer;
  private final Selection oneSide;
  private final long allowedBytes;
  private final long[] cells = new long[SLOTS];
  // Offsets are buffered here first. Writing each straight to its cell's array would miss the cache
  // and the TLB nearly every time.
  private final int[] stages = new int[SLOTS * STAGE_SIZE];
  private final int[] staged = new int[SLOTS];
  private final int[][] offsets = new int[SLOTS][];
  private final int[] sizes = new int[SLOTS];
  private final int[] misses = new int[SLOTS];
  private final int[] fullBlocks = new int[SLOTS];
  private final @Nullable BitPlanes[] collapsed = new BitPlanes[SLOTS];
  private long usedBytes;
  private int batchesToList;

  public ValuePacker(
      Selection selection, int side, int buckets, long bufferBytes, Consumer<Block> blocks) {
    writer =
        new ValueBlockWriter(
            side,
            buckets,
            key -> ValueCells.bucketOf(ValueCells.ofContainer(key), buckets),
            bufferBytes / 5,
            blocks);
    allowedBytes = bufferBytes - bufferBytes / 5;
    oneSide = selection.kind() == Selection.Kind.OCCURS ? selection : Selection.union();
    Arrays.fill(cells, NO_CELL);
    Arrays.fill(offsets, NO_ROOM);
  }

  @Override
  public void add(ValueBatch batch) {
    if (batchesToList > 0) {
      batchesToList--;
      writer.add(batch);
    } else if (addBySlot(batch) > batch.size() - batch.size() / SPARSE_SHARE) {
      batchesToList = LISTED_BATCHES;
    }
  }

  /** Returns how many of the values found no slot. */
  private int addBySlot(ValueBatch batch) {
    int listed = 0;
    long[] values = batch.values();
    for (int i = 0, size = batch.size(); i < size; i++) {
      long value = values[i];
      int slot = slotOf(ValueCells.of(value));
      if (cells[slot] != ValueCells.of(value) && !claim(slot, ValueCells.of(value))) {
        writer.add(value);
        listed++;
        continue;
      }
      int count = staged[slot];
      stages[slot * STAGE_SIZE + count] = ValueCells.offsetOf(value);
      staged[slot] = count + 1;
      if (count + 1 == STAGE_SIZE) {
        unstage(slot);
        if (usedBytes > allowedBytes) {
          releaseAll();
        }
      }
    }
    return listed;
  }

  @Override
  public void addContainer(long key, long[] words) {
    writer.addContainer(key, words);
  }

  @Override
  public void finish() {
    releaseAll();
    writer.finish();
  }

  /** Neighbouring cells get neighbouring slots, from a start that differs for each run of cells. */
  private static int slotOf(long cell) {
    return (int) (cell + (((cell & -SLOTS) * ValueCells.GOLDEN) >>> SLOT_SHIFT)) & (SLOTS - 1);
  }

  private boolean claim(int slot, long cell) {
    if (cells[slot] != NO_CELL) {
      int ownerValues = fullBlocks[slot] > 0 ? OffsetCodec.CAPACITY : sizes[slot] + staged[slot];
      if (++misses[slot] <= ownerValues + EVICTION_MARGIN) {
        return false;
      }
      release(slot);
    }
    cells[slot] = cell;
    return true;
  }

  private void unstage(int slot) {
    if (sizes[slot] == offsets[slot].length) {
      makeRoom(slot);
    }
    System.arraycopy(stages, slot * STAGE_SIZE, offsets[slot], sizes[slot], staged[slot]);
    sizes[slot] += staged[slot];
    staged[slot] = 0;
  }

  private void makeRoom(int slot) {
    int room = offsets[slot].length;
    if (room < OffsetCodec.CAPACITY) {
      offsets[slot] = Arrays.copyOf(offsets[slot], Math.max(STAGE_SIZE, GROWTH * room));
      usedBytes += (long) (offsets[slot].length - room) * Integer.BYTES;
      return;
    }
    misses[slot] = 0;
    fullBlocks[slot] = Math.min(fullBlocks[slot] + 1, BLOCKS_BEFORE_COLLAPSE);
    if (fullBlocks[slot] == BLOCKS_BEFORE_COLLAPSE
        && collapsed[slot] == null
        && usedBytes + planeBytes() <= allowedBytes) {
      collapsed[slot] = new BitPlanes(oneSide, 1);
      usedBytes += planeBytes();
    }
    flush(slot);
  }

  private void flush(int slot) {
    BitPlanes planes = collapsed[slot];
    if (planes != null) {
      planes.add(0, offsets[slot], sizes[slot]);
    } else if (sizes[slot] >= MIN_OFFSETS) {
      writer.addOffsets(cells[slot], offsets[slot], sizes[slot]);
    } else {
      for (int i = 0; i < sizes[slot]; i++) {
        writer.add(cells[slot] << ValueCells.BITS | offsets[slot][i]);
      }
    }
    sizes[slot] = 0;
  }

  private void releaseAll() {
    for (int slot = 0; slot < SLOTS; slot++) {
      release(slot);
    }
  }

  /** Sends all that a slot holds, and frees its memory. The slot stays assigned to its cell. */
  private void release(int slot) {
    if (staged[slot] > 0) {
      unstage(slot);
    }
    flush(slot);
    BitPlanes planes = collapsed[slot];
    if (planes != null) {
      planes.replay(cells[slot], writer);
      collapsed[slot] = null;
      usedBytes -= planeBytes();
    }
    usedBytes -= (long) offsets[slot].length * Integer.BYTES;
    offsets[slot] = NO_ROOM;
    misses[slot] = 0;
    fullBlocks[slot] = 0;
  }

  private long planeBytes() {
    return BitPlanes.bytesFor(oneSide, 1);
  }
}

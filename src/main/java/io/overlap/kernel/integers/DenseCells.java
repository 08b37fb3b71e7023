package io.overlap.kernel.integers;

import io.overlap.kernel.keys.MemoryBudget;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.ValueBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The cells of one bucket that are reduced as {@link BitPlanes}, in at most half of a budget. */
public final class DenseCells {
  // Clearing and scanning a plane costs about as much as this many values in a table.
  private static final int VALUES_WORTH_A_PLANE = 2048;
  private static final int MAX_CANDIDATES = 1 << 12;

  private final Selection selection;
  private final int sides;
  private final MemoryBudget budget;
  private final long cellBytes;
  private final Map<Long, Long> candidates = new HashMap<>();
  private final ContainerBits bits = new ContainerBits();
  // Ascending, with each cell's planes at the same index.
  private long[] cells = {};
  private final List<BitPlanes> planes = new ArrayList<>();
  private int containersGiven;

  public DenseCells(Selection selection, int sides, MemoryBudget budget) {
    this.selection = selection;
    this.sides = sides;
    this.budget = budget;
    cellBytes = BitPlanes.bytesFor(selection, sides);
  }

  /**
   * Counts {@code values} more values for a cell, and returns its planes; null until it has enough
   * values for planes to pay off, or if they do not fit.
   */
  public @Nullable BitPlanes planesFor(long cell, int values) {
    int index = Arrays.binarySearch(cells, cell);
    if (index >= 0) {
      return planes.get(index);
    }
    if (candidates.size() == MAX_CANDIDATES) {
      candidates.clear();
    }
    long needed = VALUES_WORTH_A_PLANE * cellBytes / (ValueCells.SPAN / Byte.SIZE);
    if (candidates.merge(cell, (long) values, Long::sum) < needed
        || (cells.length + 1) * cellBytes > budget.limitBytes() / 2
        || !budget.tryReserve(cellBytes)) {
      return null;
    }
    cells = Arrays.copyOf(cells, cells.length + 1);
    cells[cells.length - 1] = cell;
    Arrays.sort(cells);
    planes.add(~index, new BitPlanes(selection, sides));
    return planes.get(~index);
  }

  /** Moves the values that belong to a dense cell, with their states, out of {@code batch}. */
  public void absorb(ValueBatch batch) {
    if (cells.length == 0) {
      return;
    }
    int left = 0;
    for (int i = 0; i < batch.size(); i++) {
      long value = batch.values()[i];
      int index = Arrays.binarySearch(cells, ValueCells.of(value));
      if (index >= 0) {
        planes.get(index).addState(ValueCells.offsetOf(value), batch.states()[i]);
      } else {
        batch.values()[left] = value;
        batch.states()[left++] = batch.states()[i];
      }
    }
    batch.setSize(left);
  }

  /** The kept values of the next container, or null after the last. */
  public @Nullable ValueChunk next() {
    int index = containersGiven / ValueCells.CONTAINERS;
    if (index == cells.length) {
      planes.clear();
      return null;
    }
    long key = ValueCells.containerKey(cells[index], containersGiven++ % ValueCells.CONTAINERS);
    return bits.select(key, planes.get(index));
  }
}

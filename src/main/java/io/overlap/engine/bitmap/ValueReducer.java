package io.overlap.engine.bitmap;

import io.overlap.engine.BucketOutcome;
import io.overlap.kernel.integers.BitPlanes;
import io.overlap.kernel.integers.DenseCells;
import io.overlap.kernel.integers.OffsetCodec;
import io.overlap.kernel.integers.ValueBlocks;
import io.overlap.kernel.integers.ValueCells;
import io.overlap.kernel.integers.ValueChunk;
import io.overlap.kernel.integers.ValuePrefilter;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.kernel.roaring.RoaringContainer;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Reduces one bucket of values inside a task. Dense cells are bit planes, and all other values are
 * loose. A cell may turn dense after some of its values came loose, so every loose value is offered
 * to the planes in the end, and the planes are read last.
 */
final class ValueReducer {
  private final Selection selection;
  private final TaskMemory memory;
  private final DenseCells dense;
  private final LooseValues loose;
  private final int sides;
  private final ValueBlocks decoder = new ValueBlocks();
  private final OffsetCodec codec = new OffsetCodec(ValueCells.BITS);
  private final int[] offsets = new int[OffsetCodec.CAPACITY];
  private final ValueBatch arriving = new ValueBatch();

  ValueReducer(Selection selection, int sides, long budgetBytes) {
    this.selection = selection;
    this.sides = sides;
    memory = TaskMemory.open(budgetBytes);
    dense = new DenseCells(selection, sides, memory);
    loose = new LooseValues(selection, memory);
  }

  void load(Iterator<Block> blocks) {
    if (selection.needsFirstSide()) {
      siftWhileSparse(blocks);
    }
    blocks.forEachRemaining(this::add);
  }

  /** The next kept values, or null at the end, when all memory is released. */
  @Nullable ValueChunk next() throws IOException {
    ValueBatch values = loose.next();
    if (values != null) {
      dense.absorb(values);
      keepSelected(values);
      return ValueChunk.of(values);
    }
    ValueChunk bits = dense.next();
    if (bits == null) {
      memory.close();
    }
    return bits;
  }

  BucketOutcome outcome() {
    return new BucketOutcome(loose.deepestOnDisk(), memory.peakBytes());
  }

  /**
   * Drops the values that cannot match, if all of the bucket's blocks are lists and fit in memory.
   * Otherwise it drops none, since a value's match may be in any block.
   */
  private void siftWhileSparse(Iterator<Block> blocks) {
    var sieve = new ValuePrefilter(selection, sides, memory);
    while (blocks.hasNext()) {
      Block block = blocks.next();
      if (ValueBlocks.formOf(block) != ValueBlocks.Form.LIST
          || !sieve.tryHold(ValueBlocks.sideOf(block), decoder.list(block))) {
        sieve.drainTo((values, side) -> addLoose(side, values));
        add(block);
        return;
      }
    }
    sieve.dropNonMatching();
    sieve.drainTo((values, side) -> addLoose(side, values));
  }

  private void add(Block block) {
    Tasks.checkNotKilled();
    int side = ValueBlocks.sideOf(block);
    switch (ValueBlocks.formOf(block)) {
      case LIST -> addLoose(side, decoder.list(block));
      case BITS -> addBits(side, block);
      case OFFSETS -> addOffsets(side, block);
    }
  }

  private void addBits(int side, Block block) {
    long key = ValueBlocks.placeOf(block);
    BitPlanes planes = dense.planesFor(ValueCells.ofContainer(key), RoaringContainer.SPAN);
    if (planes != null) {
      planes.addContainer(side, ValueCells.indexOfContainer(key), decoder.words(block));
      return;
    }
    ValueChunk bits = decoder.chunk(block);
    for (ValueBatch values = bits.nextBatch(); values != null; values = bits.nextBatch()) {
      addLoose(side, values);
    }
  }

  private void addOffsets(int side, Block block) {
    long cell = ValueBlocks.placeOf(block);
    int count = codec.decode(block.bytes(), offsets);
    BitPlanes planes = dense.planesFor(cell, count);
    if (planes != null) {
      planes.add(side, offsets, count);
      return;
    }
    for (int first = 0; first < count; first += ValueBatch.CAPACITY) {
      arriving.setSize(Math.min(ValueBatch.CAPACITY, count - first));
      for (int i = 0; i < arriving.size(); i++) {
        arriving.values()[i] = cell << ValueCells.BITS | offsets[first + i];
      }
      addLoose(side, arriving);
    }
  }

  private void addLoose(int side, ValueBatch values) {
    Arrays.fill(values.states(), 0, values.size(), selection.stateOf(side));
    loose.add(values);
  }

  private void keepSelected(ValueBatch batch) {
    int kept = 0;
    for (int i = 0; i < batch.size(); i++) {
      int state = batch.states()[i];
      batch.values()[kept] = batch.values()[i];
      batch.states()[kept] = state;
      kept += selection.keeps(state) ? 1 : 0;
    }
    batch.setSize(kept);
  }
}

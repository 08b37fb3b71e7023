package io.overlap.bitmap;

import io.overlap.kernel.BitPlanes;
import io.overlap.kernel.Block;
import io.overlap.kernel.DenseCells;
import io.overlap.kernel.LongStates;
import io.overlap.kernel.OffsetCodec;
import io.overlap.kernel.RoaringContainer;
import io.overlap.kernel.Selection;
import io.overlap.kernel.ValueBatch;
import io.overlap.kernel.ValueBlockWriter;
import io.overlap.kernel.ValueBlocks;
import io.overlap.kernel.ValueCells;
import io.overlap.kernel.ValueChunk;
import io.overlap.spark.ScratchFiles;
import io.overlap.spark.ScratchFiles.BlockFile;
import io.overlap.spark.TaskMemory;
import io.overlap.spark.Tasks;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Settles one bucket of values inside a task. Dense cells are bit planes, and all other values go
 * into a table. A full table is emptied into files by hash, each of which is then settled the same
 * way. A cell may turn dense after some of its values went to the table, so every value that leaves
 * the table is offered to the planes, and the planes are read last.
 */
final class ValueSettler {
  private static final int PARTS_PER_SPLIT = 64;
  private static final long MAX_SPLIT_BUFFER_BYTES = 512 << 10;

  private final Selection selection;
  private final TaskMemory memory;
  private final long splitBufferBytes;
  private final DenseCells dense;
  private final ScratchFiles scratch = ScratchFiles.open();
  private final Deque<Part> pending = new ArrayDeque<>();
  private final ValueBlocks decoder = new ValueBlocks();
  private final OffsetCodec codec = new OffsetCodec(ValueCells.BITS);
  private final int[] offsets = new int[OffsetCodec.CAPACITY];
  private final ValueBatch arriving = new ValueBatch();
  private final ValueBatch leaving = new ValueBatch();
  private Pass pass;
  private int deepest;

  private record Part(BlockFile file, int depth) {}

  ValueSettler(Selection selection, int sides, long budgetBytes) {
    this.selection = selection;
    memory = TaskMemory.open(budgetBytes);
    splitBufferBytes = Math.min(MAX_SPLIT_BUFFER_BYTES, budgetBytes / 8);
    memory.reserve(splitBufferBytes);
    dense = new DenseCells(selection, sides, memory);
    pass = new Pass(0);
  }

  void load(Iterator<Block> blocks) throws IOException {
    while (blocks.hasNext()) {
      Tasks.checkNotKilled();
      Block block = blocks.next();
      int side = ValueBlocks.sideOf(block);
      switch (ValueBlocks.formOf(block)) {
        case LIST -> addToTable(side, decoder.list(block));
        case BITS -> addBits(side, block);
        case OFFSETS -> addOffsets(side, block);
      }
    }
    pass.finish();
  }

  /** The next kept values, or null at the end, when all memory is released. */
  @Nullable ValueChunk next() throws IOException {
    while (!pass.table.drainTo(leaving)) {
      pass.table.close();
      if (pending.isEmpty()) {
        ValueChunk bits = dense.next();
        if (bits == null) {
          memory.close();
        }
        return bits;
      }
      reload(pending.pop());
    }
    dense.absorb(leaving);
    keepSelected(leaving);
    return ValueChunk.of(leaving);
  }

  /** The most times that a value was split again. */
  int depth() {
    return deepest;
  }

  long peakBytes() {
    return memory.peakBytes();
  }

  private void addBits(int side, Block block) throws IOException {
    long key = ValueBlocks.placeOf(block);
    BitPlanes planes = dense.planesFor(ValueCells.ofContainer(key), RoaringContainer.SPAN);
    if (planes != null) {
      planes.addContainer(side, ValueCells.indexOfContainer(key), decoder.words(block));
      return;
    }
    ValueChunk bits = decoder.chunk(block);
    for (ValueBatch values = bits.nextBatch(); values != null; values = bits.nextBatch()) {
      addToTable(side, values);
    }
  }

  private void addOffsets(int side, Block block) throws IOException {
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
      addToTable(side, arriving);
    }
  }

  private void addToTable(int side, ValueBatch values) throws IOException {
    Arrays.fill(values.states(), 0, values.size(), selection.stateOf(side));
    pass.add(values);
  }

  private void reload(Part part) throws IOException {
    pass = new Pass(part.depth());
    for (Iterator<Block> blocks = part.file().read(); blocks.hasNext(); ) {
      ValueBatch pairs = decoder.list(blocks.next());
      arriving.setSize(pairs.size() / 2);
      for (int i = 0; i < arriving.size(); i++) {
        arriving.values()[i] = pairs.values()[2 * i];
        arriving.states()[i] = (int) pairs.values()[2 * i + 1];
      }
      pass.add(arriving);
    }
    pass.finish();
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

  /** One reading of the bucket or of a part, which leaves a settled table or further parts. */
  private final class Pass {
    // A random seed, because an earlier run's output is in the order of that run's table.
    final LongStates table =
        new LongStates(selection, memory, ThreadLocalRandom.current().nextLong());

    private final int depth;
    private final List<BlockFile> files = new ArrayList<>();
    // Takes pairs of a value and its state.
    private final ValueBlockWriter split =
        new ValueBlockWriter(
            0,
            PARTS_PER_SPLIT,
            key -> 0,
            splitBufferBytes,
            block -> files.get(block.bucket()).write(block));

    Pass(int depth) {
      this.depth = depth;
      deepest = Math.max(deepest, depth);
    }

    void add(ValueBatch values) throws IOException {
      while (!table.tryAdd(values)) {
        emptyTable();
      }
    }

    void finish() throws IOException {
      if (!files.isEmpty()) {
        emptyTable();
        split.finish();
        for (BlockFile file : files) {
          file.finish();
          pending.push(new Part(file, depth + 1));
        }
      }
    }

    private void emptyTable() throws IOException {
      while (table.drainTo(leaving)) {
        dense.absorb(leaving);
        while (leaving.size() > 0 && files.size() < PARTS_PER_SPLIT) {
          files.add(scratch.create());
        }
        for (int i = 0; i < leaving.size(); i++) {
          int part = table.partOf(leaving.values()[i], PARTS_PER_SPLIT);
          split.append(part, leaving.values()[i]);
          split.append(part, leaving.states()[i]);
        }
      }
      table.clear();
    }
  }
}

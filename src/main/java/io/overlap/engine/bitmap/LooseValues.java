package io.overlap.engine.bitmap;

import io.overlap.kernel.integers.LongStates;
import io.overlap.kernel.integers.ValueBlockWriter;
import io.overlap.kernel.integers.ValueBlocks;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.MemoryBudget;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.spark.task.ScratchFiles;
import io.overlap.spark.task.ScratchFiles.BlockFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Merges the states of values that are too far apart for bits. They go into a table that fits the
 * cache. Once that is full, all go into parts by hash, and each part is then merged the same way.
 * Parts wait in up to half of the budget, and beyond that on disk.
 */
final class LooseValues {
  private static final int PARTS_PER_SPLIT = 64;
  private static final long MAX_SPLIT_BUFFER_BYTES = 256 << 10;
  private static final int FIRST_TABLE_VALUES = 1 << 13;

  private final MemoryBudget memory;
  private final LongStates table;
  private final ScratchFiles scratch = ScratchFiles.open();
  private final ValueBlocks decoder = new ValueBlocks();
  private final ValueBatch reloaded = new ValueBatch();
  private final ValueBatch drained = new ValueBatch();
  private final Deque<Part> pending = new ArrayDeque<>();
  // The parts of the split in progress, if there is one. They take pairs of a value and its state.
  private final List<Part> parts = new ArrayList<>();
  private final ValueBlockWriter splitter;
  private long heldBytes;
  private int depth;
  private int deepestOnDisk;

  LooseValues(Selection selection, MemoryBudget memory) {
    this.memory = memory;
    long bufferBytes = Math.min(MAX_SPLIT_BUFFER_BYTES, memory.limitBytes() / 8);
    table = new LongStates(selection, memory.limitBytes() / 4);
    splitter =
        new ValueBlockWriter(
            0,
            PARTS_PER_SPLIT,
            key -> 0,
            bufferBytes,
            block -> parts.get(block.bucket()).add(block));
    memory.reserve(bufferBytes + table.bytes());
    restart(FIRST_TABLE_VALUES);
  }

  /** Adds values with their states, before the first call of {@link #next}. */
  void add(ValueBatch values) {
    if (parts.isEmpty()) {
      if (table.tryAdd(values)) {
        return;
      }
      while (parts.size() < PARTS_PER_SPLIT) {
        parts.add(new Part(depth + 1));
      }
      while (table.drainTo(drained)) {
        split(drained);
      }
    }
    split(values);
  }

  /** The next distinct values with their final states, or null at the end. */
  @Nullable ValueBatch next() throws IOException {
    while (!table.drainTo(drained)) {
      splitter.finish();
      for (Part part : parts) {
        part.finish();
        pending.push(part);
      }
      parts.clear();
      if (pending.isEmpty()) {
        return null;
      }
      pending.pop().reload();
    }
    return drained;
  }

  /** The most splits that a value had been through when it went to disk; 0 if none did. */
  int deepestOnDisk() {
    return deepestOnDisk;
  }

  // A random seed, because an earlier run's output is in the order of that run's tables.
  private void restart(long values) {
    table.restart(values, ThreadLocalRandom.current().nextLong());
  }

  private void split(ValueBatch values) {
    for (int i = 0; i < values.size(); i++) {
      int part = table.partOf(values.values()[i], PARTS_PER_SPLIT);
      splitter.append(part, values.values()[i]);
      splitter.append(part, values.states()[i]);
    }
  }

  private void addPairs(Block block) {
    ValueBatch pairs = decoder.list(block);
    reloaded.setSize(pairs.size() / 2);
    for (int i = 0; i < reloaded.size(); i++) {
      reloaded.values()[i] = pairs.values()[2 * i];
      reloaded.states()[i] = (int) pairs.values()[2 * i + 1];
    }
    add(reloaded);
  }

  private final class Part {
    private final int splits;
    private final Deque<Block> held = new ArrayDeque<>();
    private @Nullable BlockFile file;
    private long pairs;

    Part(int splits) {
      this.splits = splits;
    }

    void add(Block block) {
      int bytes = block.bytes().length;
      pairs += bytes / (2 * Long.BYTES);
      if (heldBytes + bytes <= memory.limitBytes() / 2 && memory.tryReserve(bytes)) {
        heldBytes += bytes;
        held.add(block);
        return;
      }
      try {
        file = file == null ? scratch.create() : file;
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
      file.write(block);
      deepestOnDisk = Math.max(deepestOnDisk, splits);
    }

    void finish() throws IOException {
      if (file != null) {
        file.finish();
      }
    }

    void reload() throws IOException {
      depth = splits;
      restart(pairs);
      long bytes = 0;
      for (Block block = held.poll(); block != null; block = held.poll()) {
        bytes += block.bytes().length;
        addPairs(block);
      }
      heldBytes -= bytes;
      memory.release(bytes);
      if (file != null) {
        file.read().forEachRemaining(LooseValues.this::addPairs);
      }
    }
  }
}

package io.overlap.engine.sort;

import io.overlap.engine.BucketOutcome;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyPacker;
import io.overlap.kernel.keys.KeyUnpacker;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.SortBuffer;
import io.overlap.kernel.keys.SortedBatch;
import io.overlap.spark.task.ScratchFiles;
import io.overlap.spark.task.ScratchFiles.BlockFile;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sorts one bucket inside a task. What does not fit its budget is spilled in sorted runs, which are
 * then merged.
 */
final class ExternalSort implements Tasks.Producer<KeyBatch> {
  private static final int MAX_RUNS_MERGED = 64;
  private static final int RUN_BLOCK_BYTES = 32 << 10;

  private final Selection selection;
  private final TaskMemory memory;
  private final SortedBatch out;
  private final ScratchFiles scratch = ScratchFiles.open();
  private final Deque<BlockFile> runs = new ArrayDeque<>();
  private final Consumer<SortedBatch> sorted;
  private int largestBlockBytes = RUN_BLOCK_BYTES;
  private boolean hasSpilled;

  /**
   * Reads all {@code blocks}. The keys that come out are distinct, and those that {@code selection}
   * keeps.
   */
  ExternalSort(Iterator<Block> blocks, Selection selection, long budgetBytes) throws IOException {
    this.selection = selection;
    memory = TaskMemory.open(budgetBytes);
    out = new SortedBatch(selection);
    var buffer = new SortBuffer(memory);
    var unpacker = new KeyUnpacker(blocks);
    for (KeyBatch keys = unpacker.next(); keys != null; keys = unpacker.next()) {
      largestBlockBytes = Math.max(largestBlockBytes, keys.bytes().length);
      while (!buffer.add(keys)) {
        buffer.sort();
        spill(buffer::drainTo);
      }
    }
    buffer.sort();
    if (hasSpilled) {
      spill(buffer::drainTo);
    }
    sorted = hasSpilled ? mergeRuns() : buffer::drainTo;
  }

  @Override
  public @Nullable KeyBatch next() {
    KeyBatch keys = out.fill(sorted);
    if (keys == null) {
      memory.close();
      return null;
    }
    return selection.retain(keys);
  }

  BucketOutcome outcome() {
    return new BucketOutcome(hasSpilled ? 1 : 0, memory.peakBytes());
  }

  private void spill(Consumer<SortedBatch> source) throws IOException {
    BlockFile file = scratch.create();
    var packer = new KeyPacker(1, RUN_BLOCK_BYTES, KeyPacker.OWN_STATES, KeyPacker.Layout.PLAIN);
    int[] oneBucket = new int[KeyBatch.CAPACITY];
    for (KeyBatch keys = out.fill(source); keys != null; keys = out.fill(source)) {
      Tasks.checkNotKilled();
      packer.add(keys, oneBucket, file::write);
    }
    Optional.ofNullable(packer.flushNext()).ifPresent(file::write);
    file.finish();
    runs.add(file);
    hasSpilled = true;
  }

  // Each run that is being merged holds one block.
  private Consumer<SortedBatch> mergeRuns() throws IOException {
    int atOnce =
        (int) Math.max(2, Math.min(MAX_RUNS_MERGED, memory.limitBytes() / 2 / largestBlockBytes));
    memory.reserve((long) Math.min(atOnce, runs.size()) * largestBlockBytes);
    while (runs.size() > atOnce) {
      spill(merge(atOnce));
    }
    return merge(runs.size());
  }

  private Consumer<SortedBatch> merge(int count) throws IOException {
    var heads = new PriorityQueue<Cursor>(Cursor::compare);
    for (int i = 0; i < count; i++) {
      var run = new Cursor(new KeyUnpacker(runs.remove().read()));
      if (run.advance()) {
        heads.add(run);
      }
    }
    return batch -> {
      while (!heads.isEmpty() && heads.element().offerTo(batch)) {
        Cursor least = heads.remove();
        if (least.advance()) {
          heads.add(least);
        }
      }
    };
  }

  /** The current key of a run. */
  private static final class Cursor {
    private final KeyUnpacker run;
    private KeyBatch keys = new KeyBatch();
    private int index = -1;
    private int size;

    Cursor(KeyUnpacker run) {
      this.run = run;
    }

    boolean advance() {
      if (++index < size) {
        return true;
      }
      KeyBatch more = run.next();
      if (more != null) {
        keys = more;
        size = more.size();
        index = 0;
      }
      return more != null;
    }

    boolean offerTo(SortedBatch batch) {
      return batch.offer(keys.bytes(), keys.offset(index), keys.length(index), keys.state(index));
    }

    int compare(Cursor other) {
      int start = keys.offset(index);
      int otherStart = other.keys.offset(other.index);
      return Arrays.compareUnsigned(
          keys.bytes(),
          start,
          start + keys.length(index),
          other.keys.bytes(),
          otherStart,
          otherStart + other.keys.length(other.index));
    }
  }
}

package io.overlap.engine.buckets;

import io.overlap.engine.BucketOutcome;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.kernel.keys.KeyPacker;
import io.overlap.kernel.keys.KeySet;
import io.overlap.kernel.keys.KeyUnpacker;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.OverlapException;
import io.overlap.spark.task.ScratchFiles;
import io.overlap.spark.task.ScratchFiles.BlockFile;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Reduces one bucket inside a task. Keys go into a set; whenever the set is full it is emptied into
 * files by hash, and each file is then reduced in the same way under a new seed. Duplicates merge
 * in the set first, so a hot key neither fills memory nor causes a split.
 */
final class BucketReducer {
  private static final int PARTS_PER_SPLIT = 64;
  private static final long MAX_SPLIT_BUFFER_BYTES = 2 << 20;
  // Each level divides by 64, so only keys that collide under every seed could get this deep.
  private static final int MAX_DEPTH = 32;

  private final Selection selection;
  private final KeyHash keyHash;
  private final long routingSeed;
  private final TaskMemory memory;
  private final long splitBufferBytes;
  private final ScratchFiles scratch = ScratchFiles.open();
  private final Deque<Part> pending = new ArrayDeque<>();
  private @Nullable KeySet reduced;
  private KeySet.@Nullable Cursor cursor;
  private int deepest;

  private record Part(BlockFile file, int depth) {}

  BucketReducer(Selection selection, KeyHash keyHash, long routingSeed, long budgetBytes) {
    this.selection = selection;
    this.keyHash = keyHash;
    this.routingSeed = routingSeed;
    memory = TaskMemory.open(budgetBytes);
    splitBufferBytes = Math.min(MAX_SPLIT_BUFFER_BYTES, budgetBytes / 8);
    memory.reserve(KeyPacker.memoryBytes(PARTS_PER_SPLIT, splitBufferBytes));
  }

  /** Reads the bucket. A key that is only in {@code others} must be one that is never kept. */
  void load(Iterator<Block> candidates, Iterator<Block> others) throws IOException {
    new Pass(0).load(candidates, others);
  }

  /** The next kept keys with their states, or null at the end, when all memory is released. */
  @Nullable KeyBatch next() throws IOException {
    while (true) {
      KeyBatch keys = cursor == null ? null : cursor.next();
      if (keys != null) {
        return selection.retain(keys);
      }
      if (reduced != null) {
        reduced.close();
      }
      reduced = null;
      cursor = null;
      if (pending.isEmpty()) {
        memory.close();
        return null;
      }
      Part part = pending.pop();
      new Pass(part.depth()).load(part.file().read(), Collections.emptyIterator());
    }
  }

  BucketOutcome outcome() {
    return new BucketOutcome(deepest, memory.peakBytes());
  }

  /** One reading of a bucket or of a part, which ends with a reduced set or with further parts. */
  private final class Pass {
    private final int depth;
    // The set uses the high half of this seed's hash, and a split the low half.
    private final long seed;
    private final KeySet set;
    private @Nullable Split split;

    Pass(int depth) {
      if (depth > MAX_DEPTH) {
        throw new OverlapException(
            "A bucket still does not fit after " + MAX_DEPTH + " splits. Raise --bucket-memory.");
      }
      this.depth = depth;
      deepest = Math.max(deepest, depth);
      seed = routingSeed + 1 + depth;
      set = new KeySet(selection, keyHash, seed, memory);
    }

    void load(Iterator<Block> candidates, Iterator<Block> others) throws IOException {
      addAll(candidates);
      if (split == null) {
        var unpacker = new KeyUnpacker(others, selection.layout());
        for (KeyBatch keys = unpacker.next(); keys != null; keys = unpacker.next()) {
          set.markAll(keys);
        }
        reduced = set;
        cursor = set.cursor();
      } else {
        addAll(others);
        split.absorb(set);
        set.close();
        split.finish(depth + 1);
      }
    }

    private void addAll(Iterator<Block> blocks) throws IOException {
      var unpacker = new KeyUnpacker(blocks, selection.layout());
      for (KeyBatch keys = unpacker.next(); keys != null; keys = unpacker.next()) {
        for (int at = set.addAll(keys, 0); at < keys.size(); at = set.addAll(keys, at)) {
          if (split == null) {
            split = new Split(seed);
          }
          split.absorb(set);
        }
      }
    }
  }

  /** The files that a pass empties its set into. */
  private final class Split {
    private final long seed;
    private final BlockFile[] files = new BlockFile[PARTS_PER_SPLIT];
    private final KeyPacker packer =
        new KeyPacker(PARTS_PER_SPLIT, splitBufferBytes, KeyPacker.OWN_STATES, selection.layout());
    private final long[] hashes = new long[KeyBatch.CAPACITY];
    private final int[] parts = new int[KeyBatch.CAPACITY];

    Split(long seed) throws IOException {
      this.seed = seed;
      for (int i = 0; i < files.length; i++) {
        files[i] = scratch.create();
      }
    }

    void absorb(KeySet set) {
      Tasks.checkNotKilled();
      set.contents().forEach(this::absorb);
      set.clear();
    }

    private void absorb(KeySet.Cursor all) {
      for (KeyBatch keys = all.next(); keys != null; keys = all.next()) {
        keyHash.hash(keys, seed, hashes);
        for (int i = 0; i < keys.size(); i++) {
          parts[i] = KeyHash.bucketOf(hashes[i], PARTS_PER_SPLIT);
        }
        packer.add(keys, parts, this::write);
      }
    }

    void finish(int partDepth) throws IOException {
      for (Block block = packer.flushNext(); block != null; block = packer.flushNext()) {
        write(block);
      }
      for (BlockFile file : files) {
        file.finish();
        pending.push(new Part(file, partDepth));
      }
    }

    private void write(Block block) {
      files[block.bucket()].write(block);
    }
  }
}

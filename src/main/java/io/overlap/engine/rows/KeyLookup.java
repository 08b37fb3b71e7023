package io.overlap.engine.rows;

import io.overlap.engine.BucketOutcome;
import io.overlap.engine.Passes;
import io.overlap.engine.buckets.BucketPlan;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.kernel.keys.KeyPacker;
import io.overlap.kernel.keys.KeySet;
import io.overlap.kernel.keys.KeyUnpacker;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Report.BucketFigures;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.BlockShuffle;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.task.Meter;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.ScratchFiles;
import io.overlap.spark.task.ScratchFiles.BlockFile;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the keys of rows among any number of members. Both are shuffled to buckets, where the
 * members make a set. The rows' keys take no memory there, so a hot one does no harm.
 */
public final class KeyLookup {
  private static final int ANY_STATE = 1;

  private final Run run;
  private final BucketPlan plan;
  private final PartitionAccumulator<BucketOutcome> outcomes;

  public KeyLookup(Run run, BucketPlan plan) {
    this.run = run;
    this.plan = plan;
    outcomes = run.newAccumulator();
  }

  /** Reads both now, to learn what each slice of them takes in a shuffle. */
  public static Passes measure(Run run, JavaRDD<KeyBatch> numbered, JavaRDD<KeyBatch> members) {
    JavaRDD<Block> packed =
        KeyBlocks.pack(run, numbered, KeyPacker.OWN_STATES, Passes.SLICES, Passes.router(run))
            .union(KeyBlocks.pack(run, members, ANY_STATE, Passes.SLICES, Passes.router(run)));
    return Passes.measure(run, packed, Passes.SLICES);
  }

  /** Packs {@link RowMarks#numberedKeys}, with their partition on each block. */
  public JavaRDD<Block> pack(JavaRDD<KeyBatch> numbered) {
    return packWith(KeyPacker.OWN_STATES, numbered)
        .mapPartitionsWithIndex(
            (partition, blocks) -> Tasks.map(blocks, block -> tagged(block, partition)), false);
  }

  public static JavaRDD<KeyBatch> unpack(JavaRDD<Block> blocks) {
    return KeyBlocks.unpack(blocks.map(block -> tagged(block, KeyPacker.OWN_STATES)));
  }

  public JavaRDD<Block> shuffle(JavaRDD<KeyBatch> numbered) {
    return BlockShuffle.shuffle(run, pack(numbered), plan.buckets());
  }

  /**
   * The marks for those of the {@code shuffled} keys that are among {@code members}, which may
   * repeat.
   */
  public JavaRDD<Block> marks(JavaRDD<Block> shuffled, JavaRDD<KeyBatch> members) {
    long budgetBytes = plan.memoryBytes();
    long seed = run.hashSeed() + 1;
    PartitionAccumulator<BucketOutcome> ledger = outcomes;
    Meter meter = run.meter();
    return BlockShuffle.shuffle(run, packWith(ANY_STATE, members), plan.buckets())
        .zipPartitions(
            shuffled,
            (ofMembers, ofRows) ->
                Tasks.iterate(new Bucket(ofMembers, ofRows, seed, budgetBytes, ledger, meter)));
  }

  /** How the buckets went. */
  public BucketFigures figures() {
    return BucketOutcome.figures(plan.buckets(), plan.memoryBytes(), outcomes.value());
  }

  private JavaRDD<Block> packWith(int state, JavaRDD<KeyBatch> keys) {
    var router = KeyBlocks.byHash(KeyHash.FAST, run.hashSeed(), plan.buckets());
    return KeyBlocks.pack(run, keys, state, plan.buckets(), router);
  }

  private static Block tagged(Block block, int tag) {
    return new Block(block.bucket(), tag, block.bytes());
  }

  /**
   * If the members outgrow the budget, they are loaded in parts, and the rows' keys are spilled and
   * read for each.
   */
  private static final class Bucket implements Tasks.Producer<Block> {
    private final KeyUnpacker members;
    private final TaskMemory memory;
    private final KeySet set;
    private final PartitionAccumulator<BucketOutcome> outcomes;
    private final Meter meter;
    private final ScratchFiles scratch = ScratchFiles.open();
    private final boolean[] found = new boolean[KeyBatch.CAPACITY];
    private @Nullable KeyBatch unloaded;
    private int firstUnloaded;
    private Iterator<Block> ofRows;
    private KeyUnpacker ofBlock = new KeyUnpacker(Collections.emptyIterator());
    private int rowPartition;
    private @Nullable BlockFile spill;
    private boolean hasSpilled;

    Bucket(
        Iterator<Block> ofMembers,
        Iterator<Block> ofRows,
        long seed,
        long budgetBytes,
        PartitionAccumulator<BucketOutcome> outcomes,
        Meter meter)
        throws IOException {
      this.ofRows = ofRows;
      this.outcomes = outcomes;
      this.meter = meter;
      members = new KeyUnpacker(ofMembers);
      memory = TaskMemory.open(budgetBytes);
      set = new KeySet(Selection.union(), KeyHash.FAST, seed, memory);
      unloaded = members.next();
      loadMembers();
    }

    @Override
    public @Nullable Block next() throws IOException {
      KeyBatch keys = nextKeys();
      if (keys == null) {
        set.close();
        outcomes.record(
            TaskContext.getPartitionId(),
            new BucketOutcome(hasSpilled ? 1 : 0, memory.peakBytes()).toldTo(meter));
        return null;
      }
      set.findAll(keys, found);
      int matches = 0;
      for (int i = 0; i < keys.size(); i++) {
        keys.move(i, matches);
        matches += found[i] ? 1 : 0;
      }
      keys.truncate(matches);
      return RowMarks.marks(rowPartition, keys);
    }

    private @Nullable KeyBatch nextKeys() throws IOException {
      KeyBatch keys = ofBlock.next();
      while (keys == null && (ofRows.hasNext() || spill != null)) {
        if (ofRows.hasNext()) {
          Block block = ofRows.next();
          if (spill != null) {
            spill.write(block);
          }
          rowPartition = block.rowPartition();
          ofBlock = new KeyUnpacker(List.of(tagged(block, KeyPacker.OWN_STATES)).iterator());
          keys = ofBlock.next();
        } else if (spill != null) {
          spill.finish();
          ofRows = spill.read();
          set.clear();
          loadMembers();
        }
      }
      return keys;
    }

    private void loadMembers() throws IOException {
      while (unloaded != null) {
        firstUnloaded = set.addAll(unloaded, firstUnloaded);
        if (firstUnloaded < unloaded.size()) {
          break;
        }
        unloaded = members.next();
        firstUnloaded = 0;
      }
      spill = unloaded == null ? null : scratch.create();
      hasSpilled |= spill != null;
    }
  }
}

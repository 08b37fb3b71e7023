package io.overlap.buckets;

import io.overlap.kernel.Block;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.KeyHash;
import io.overlap.kernel.KeyPacker;
import io.overlap.kernel.KeyUnpacker;
import io.overlap.kernel.RowBatch;
import io.overlap.kernel.Words;
import io.overlap.model.UsageException;
import io.overlap.spark.BlockShuffle;
import io.overlap.spark.KeyBlocks;
import io.overlap.spark.Ledger;
import io.overlap.spark.Run;
import io.overlap.spark.ScratchFiles;
import io.overlap.spark.ScratchFiles.BlockFile;
import io.overlap.spark.TaskMemory;
import io.overlap.spark.Tasks;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows whose key is among any number of members, without moving a row. Each key travels
 * to its bucket with its place: its split, and its ordinal among that split's keys. The places that
 * match travel back, and the rows are marked as their split is read again.
 */
public final class RowMarks {
  private static final long ORDER_MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final Run run;
  private final Ledger<Long> orders;

  public RowMarks(Run run) {
    this.run = run;
    orders = run.newLedger();
  }

  /** The same keys, each with its ordinal as its state. Some may then be filtered out. */
  public JavaRDD<KeyBatch> number(JavaRDD<KeyBatch> keys) {
    return watchOrder(keys, batch -> batch);
  }

  /**
   * The {@code rows}, each key's state 1 if it is a member and else 0. They may be computed more
   * than once. The {@code numbered} keys must come from the same splits.
   */
  public JavaRDD<RowBatch> mark(
      JavaRDD<RowBatch> rows,
      JavaRDD<KeyBatch> numbered,
      JavaRDD<KeyBatch> members,
      BucketPlan plan) {
    int splits = rows.getNumPartitions();
    if (splits != numbered.getNumPartitions()) {
      throw new IllegalStateException("Rows and their keys were read in different splits");
    }
    if (splits == 0) {
      return rows;
    }
    // The packer's tag says that keys have states; on the way, the tag is their split instead.
    JavaRDD<Block> placed =
        pack(numbered, KeyPacker.OWN_STATES, plan)
            .mapPartitionsWithIndex(
                (split, blocks) -> map(blocks, block -> retagged(block, split)), false);
    long budgetBytes = plan.memoryBytes();
    long seed = run.hashSeed();
    JavaRDD<Block> matched =
        BlockShuffle.shuffle(run, pack(members, 1, plan), plan.buckets())
            .zipPartitions(
                BlockShuffle.shuffle(run, placed, plan.buckets()),
                (ofMembers, ofRows) ->
                    Tasks.iterate(new Matching(ofMembers, ofRows, seed, budgetBytes)));
    return watchOrder(rows, RowBatch::keys)
        .zipPartitions(BlockShuffle.shuffle(run, matched, splits), RowMarks::applyMarks);
  }

  /** Whether a split gave its keys in another order when read again, so that marks are wrong. */
  public boolean orderHasChanged() {
    return orders.hasChanged();
  }

  private JavaRDD<Block> pack(JavaRDD<KeyBatch> keys, int tag, BucketPlan plan) {
    var router = KeyBlocks.byHash(KeyHash.FAST, run.hashSeed(), plan.buckets());
    return KeyBlocks.pack(run, keys, tag, plan.buckets(), router);
  }

  private interface KeysOf<B> extends Function<B, KeyBatch>, Serializable {}

  /** Numbers the keys that are not missing, and records a checksum of their sequence. */
  private <B> JavaRDD<B> watchOrder(JavaRDD<B> batches, KeysOf<B> keysOf) {
    Ledger<Long> checksums = orders;
    long seed = run.hashSeed();
    return batches.mapPartitionsWithIndex(
        (split, all) -> {
          var sequence = new Sequence();
          return Tasks.iterate(
              () -> {
                if (!all.hasNext()) {
                  checksums.record(split, sequence.checksum);
                  return null;
                }
                B batch = all.next();
                sequence.number(keysOf.apply(batch), seed);
                return batch;
              });
        },
        false);
  }

  private static Iterator<RowBatch> applyMarks(Iterator<RowBatch> rows, Iterator<Block> matches) {
    var marks = new BitSet();
    matches.forEachRemaining(
        block -> {
          for (int at = 0; at < block.bytes().length; at += Integer.BYTES) {
            marks.set(Words.getInt(block.bytes(), at));
          }
        });
    return map(
        rows,
        batch -> {
          KeyBatch keys = batch.keys();
          for (int i = 0; i < keys.size(); i++) {
            keys.setState(i, keys.length(i) > 0 && marks.get(keys.state(i)) ? 1 : 0);
          }
          return batch;
        });
  }

  private static <T> Iterator<T> map(Iterator<T> elements, Function<T, T> change) {
    return Tasks.iterate(() -> elements.hasNext() ? change.apply(elements.next()) : null);
  }

  private static Block retagged(Block block, int tag) {
    return new Block(block.bucket(), tag, block.bytes());
  }

  private static final class Sequence {
    private final long[] hashes = new long[KeyBatch.CAPACITY];
    private int ordinal;
    long checksum;

    void number(KeyBatch keys, long seed) {
      if (ordinal > Integer.MAX_VALUE - keys.size()) {
        throw new UsageException(
            "--rows takes at most 2 billion rows from a file that cannot be split. Divide it.");
      }
      KeyHash.FAST.hash(keys, seed, hashes);
      for (int i = 0; i < keys.size(); i++) {
        if (keys.length(i) > 0) {
          keys.setState(i, ordinal++);
          checksum = checksum * ORDER_MULTIPLIER + hashes[i];
        }
      }
    }
  }

  /**
   * One bucket's matches, as blocks of ordinals addressed to their split. The keys of rows are only
   * looked up, so a hot one takes no memory. Buckets are planned from the measured size of the
   * members; if these outgrow the budget all the same, they take turns.
   */
  private static final class Matching implements Tasks.Producer<Block> {
    private final MemberSet members;
    private final ScratchFiles scratch = ScratchFiles.open();
    private Iterator<Block> candidates;
    private @Nullable BlockFile forNextTurn;

    Matching(Iterator<Block> ofMembers, Iterator<Block> ofRows, long seed, long budgetBytes)
        throws IOException {
      members = new MemberSet(ofMembers, seed, TaskMemory.open(budgetBytes));
      candidates = ofRows;
      startTurn();
    }

    @Override
    public @Nullable Block next() throws IOException {
      while (!candidates.hasNext()) {
        if (forNextTurn == null) {
          members.close();
          return null;
        }
        forNextTurn.finish();
        candidates = forNextTurn.read();
        startTurn();
      }
      Block block = candidates.next();
      if (forNextTurn != null) {
        forNextTurn.write(block);
      }
      return new Block(block.tag(), 0, ordinalsOfMembers(block));
    }

    private void startTurn() throws IOException {
      members.loadNext();
      forNextTurn = members.hasMore() ? scratch.create() : null;
    }

    private byte[] ordinalsOfMembers(Block block) {
      var unpacker = new KeyUnpacker(List.of(retagged(block, KeyPacker.OWN_STATES)).iterator());
      byte[] ordinals = new byte[block.bytes().length];
      int end = 0;
      for (KeyBatch keys = unpacker.next(); keys != null; keys = unpacker.next()) {
        boolean[] found = members.find(keys);
        for (int i = 0; i < keys.size(); i++) {
          if (found[i]) {
            Words.putInt(ordinals, end, keys.state(i));
            end += Integer.BYTES;
          }
        }
      }
      return Arrays.copyOf(ordinals, end);
    }
  }
}

package io.overlap.kernel.filter;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * Everything that decides where a key lies in a Bloom filter. A cell is a bit or, in a counting
 * filter, a counter. All shards have the same number of cells.
 *
 * <p>Saved filters depend on this arithmetic: a change to it is a new format version.
 */
public final class FilterShape implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

  static final int BLOCK_BITS = 256;
  static final int BLOCK_HASHES = 8;
  static final long MAX_CELLS = 1L << 57;

  // Parquet picks a block with 32 bits of the hash, which loads blocks unevenly as their number
  // nears 2^32. Past 2 GiB, Parquet's own limit, all 64 bits pick it.
  private static final long MAX_PARQUET_BLOCKS = 1L << 26;

  private final FilterKind kind;
  private final long cells;
  private final int hashes;
  private final long seed;
  private final int shards;
  private final long shardCells;
  private final boolean storable;

  public FilterShape(FilterKind kind, long cells, int hashes, long seed, int shards) {
    this(kind, cells, hashes, seed, shards, true);
    if (shards < 1
        || shards > FilterOptions.MAX_SHARDS
        || cells < 1
        || cells > MAX_CELLS
        || cells % cellStep(kind, shards) != 0
        || hashes < 1
        || hashes > FilterOptions.MAX_HASHES
        || (kind == FilterKind.BLOCKED && hashes != BLOCK_HASHES)) {
      throw new IllegalArgumentException(
          "no %s filter has %s bits, %s hashes and %s shards"
              .formatted(kind, cells, hashes, shards));
    }
  }

  private FilterShape(
      FilterKind kind, long cells, int hashes, long seed, int shards, boolean storable) {
    this.storable = storable;
    this.kind = kind;
    this.cells = cells;
    this.hashes = hashes;
    this.seed = seed;
    this.shards = shards;
    this.shardCells = cells / Math.max(1, shards);
  }

  /** The filter that is quickest to fill and probe, of at most 2^30 words. It cannot be saved. */
  public static FilterShape ofOneWordBlocks(long bytes, long seed) {
    long words = Math.max(1, Math.min(1 << 30, bytes / Long.BYTES));
    return new FilterShape(FilterKind.BLOCKED, words * Long.SIZE, WordShard.HASHES, seed, 1, false);
  }

  /** This shape with a hash that costs a third of XXH64. Such a filter cannot be saved. */
  public FilterShape forOneJob() {
    return new FilterShape(kind, cells, hashes, seed, shards, false);
  }

  /** What the number of cells must be a multiple of. */
  static long cellStep(FilterKind kind, int shards) {
    return (long) shards * (kind == FilterKind.BLOCKED ? BLOCK_BITS : 1);
  }

  static int cellsPerWord(FilterKind kind) {
    return kind == FilterKind.COUNTING ? 16 : 64;
  }

  public FilterKind kind() {
    return kind;
  }

  public long cells() {
    return cells;
  }

  public int hashes() {
    return hashes;
  }

  public long seed() {
    return seed;
  }

  public int shards() {
    return shards;
  }

  public long shardCells() {
    return shardCells;
  }

  public long shardWords() {
    return (shardCells + cellsPerWord(kind) - 1) / cellsPerWord(kind);
  }

  public long shardBytes() {
    return shardWords() * Long.BYTES;
  }

  public long bytes() {
    return shardBytes() * shards;
  }

  /** The function from a key's bytes to its hash, in a filter that can be saved. */
  public Hasher64 hasher() {
    if (!storable) {
      throw new IllegalStateException("a filter for one job hashes only batches");
    }
    return Hashing.xxh64(seed);
  }

  /** Hashes a whole batch, so that the loops that then touch a filter do nothing else. */
  public void hash(KeyBatch keys, long[] keyHashes) {
    if (!storable) {
      KeyHash.FAST.hash(keys, seed, keyHashes);
      return;
    }
    Hasher64 hasher = hasher();
    byte[] bytes = keys.bytes();
    for (int i = 0; i < keys.size(); i++) {
      keyHashes[i] = hasher.hashBytesToLong(bytes, keys.offset(i), keys.length(i));
    }
  }

  /** The shard of a key. Those of a blocked filter are consecutive ranges of its blocks. */
  public int shardOf(long hash) {
    return (int) scale(kind == FilterKind.BLOCKED ? blockSelector(hash) : mix(hash), shards);
  }

  /** A key's block in a blocked filter, counted over all shards. */
  long blockOf(long hash) {
    return scale(blockSelector(hash), cells / BLOCK_BITS);
  }

  /** One of a key's cells within its shard, in a classic or counting filter. */
  long cellOf(long hash, int round) {
    return scale(mix(hash + (round + 1) * GOLDEN_GAMMA), shardCells);
  }

  /** Tests a key against its shard, whose words need not be in memory. */
  public boolean mightContain(long hash, LongUnaryOperator shardWordAt) {
    return switch (kind) {
      case BLOCKED -> BlockedShard.mightContain(this, hash, shardWordAt);
      case CLASSIC -> ClassicShard.mightContain(this, hash, shardWordAt);
      case COUNTING -> CountingShard.mightContain(this, hash, shardWordAt);
    };
  }

  /**
   * The differences that prevent combining two filters, each written like {@code seed (0 and 7)}.
   */
  public List<String> differencesFrom(FilterShape other) {
    List<String> differences = new ArrayList<>();
    noteDifference(differences, "kind", kind, other.kind);
    noteDifference(differences, "bits", cells, other.cells);
    noteDifference(differences, "hashes", hashes, other.hashes);
    noteDifference(differences, "seed", seed, other.seed);
    noteDifference(differences, "shards", shards, other.shards);
    return differences;
  }

  private static void noteDifference(List<String> notes, String name, Object own, Object other) {
    if (!own.equals(other)) {
      notes.add(name + " (" + own + " and " + other + ")");
    }
  }

  private long blockSelector(long hash) {
    return cells <= MAX_PARQUET_BLOCKS * BLOCK_BITS ? hash & 0xffffffff00000000L : mix(hash);
  }

  /** Maps the top 63 bits of a hash evenly to [0, bound), with no division. */
  private static long scale(long hash, long bound) {
    return Math.multiplyHigh(hash >>> 1, bound << 1);
  }

  /**
   * The output function of SplitMix64. Drawing each cell from it, instead of stepping by a second
   * hash, keeps small filters at their predicted rate.
   */
  private static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }
}

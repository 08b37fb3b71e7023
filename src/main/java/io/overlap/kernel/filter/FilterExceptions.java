package io.overlap.kernel.filter;

import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A shard's known false positives: non-members that its cells would let pass.
 *
 * <p>An entry is five words: the key's filter hash, then its SHA-256 digest. Only the digest rules
 * a key out. The hash orders the entries, saves computing a digest in nearly every lookup, and lets
 * an entry be tested against another filter. Adding any key with that hash drops the entry, so a
 * member is never an exception.
 */
public final class FilterExceptions implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final VarHandle FLAG = MethodHandles.arrayElementVarHandle(boolean[].class);

  public static final int ENTRY_WORDS = 5;

  /** The most entries of one shard, which take 40 MB. */
  public static final int MAX_ENTRIES = 1_000_000;

  private final long[] entries;
  private final boolean[] dropped;

  private FilterExceptions(long[] entries) {
    this.entries = entries;
    this.dropped = new boolean[entries.length / ENTRY_WORDS];
  }

  static FilterExceptions none() {
    return new FilterExceptions(new long[0]);
  }

  /** From what {@link #toWords} gave. */
  public static FilterExceptions ofWords(long[] sortedEntries) {
    return new FilterExceptions(sortedEntries);
  }

  /** From what {@link #entry} gave, in any order and with any repeats. */
  public static FilterExceptions ofEntries(List<long[]> entries) {
    List<long[]> sorted = new ArrayList<>(entries);
    sorted.sort(Arrays::compare);
    long[] words = new long[sorted.size() * ENTRY_WORDS];
    int length = 0;
    for (int i = 0; i < sorted.size(); i++) {
      if (i == 0 || !Arrays.equals(sorted.get(i), sorted.get(i - 1))) {
        System.arraycopy(sorted.get(i), 0, words, length, ENTRY_WORDS);
        length += ENTRY_WORDS;
      }
    }
    return new FilterExceptions(Arrays.copyOf(words, length));
  }

  public static long[] entry(long hash, byte[] key, int start, int length) {
    MessageDigest sha256;
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JVM has SHA-256", e);
    }
    sha256.update(key, start, length);
    long[] entry = new long[ENTRY_WORDS];
    entry[0] = hash;
    ByteBuffer.wrap(sha256.digest()).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(entry, 1, 4);
    return entry;
  }

  /** Looks a key up among {@code count} entries that need not be in memory. */
  public static boolean contains(LongUnaryOperator wordAt, int count, long hash, byte[] key) {
    return indexOf(wordAt, count, hash, key, 0, key.length) >= 0;
  }

  public boolean contains(long hash, byte[] key, int start, int length) {
    if (isEmpty()) {
      return false;
    }
    int index = indexOf(this::wordAt, dropped.length, hash, key, start, length);
    return index >= 0 && !isDropped(index);
  }

  /** Whether there never was an entry. */
  boolean isEmpty() {
    return entries.length == 0;
  }

  /** The number of entries that were not dropped. */
  public long count() {
    return IntStream.range(0, dropped.length).filter(i -> !isDropped(i)).count();
  }

  /** The entries that were not dropped, in order. */
  public long[] toWords() {
    return live().flatMapToLong(Arrays::stream).toArray();
  }

  /** Drops the entries with this hash, and tells whether there were any. */
  boolean drop(long hash) {
    if (isEmpty()) {
      return false;
    }
    boolean any = false;
    for (int i = first(this::wordAt, dropped.length, hash); hasHash(i, hash); i++) {
      any |= !(boolean) FLAG.getAndSet(dropped, i, true);
    }
    return any;
  }

  FilterExceptions plus(FilterExceptions other) {
    return ofEntries(Stream.concat(live(), other.live()).toList());
  }

  /** The entries whose keys are certainly not members of {@code shard}. */
  FilterExceptions absentFrom(FilterShard shard) {
    return ofEntries(
        live().filter(e -> !shard.cellsPass(e[0]) || shard.exceptions().holds(e)).toList());
  }

  private boolean holds(long[] entry) {
    for (int i = first(this::wordAt, dropped.length, entry[0]); hasHash(i, entry[0]); i++) {
      if (!isDropped(i) && matches(this::wordAt, i, entry)) {
        return true;
      }
    }
    return false;
  }

  private Stream<long[]> live() {
    return IntStream.range(0, dropped.length)
        .filter(i -> !isDropped(i))
        .mapToObj(i -> Arrays.copyOfRange(entries, i * ENTRY_WORDS, (i + 1) * ENTRY_WORDS));
  }

  private long wordAt(long index) {
    return entries[(int) index];
  }

  private boolean hasHash(int index, long hash) {
    return index < dropped.length && entries[index * ENTRY_WORDS] == hash;
  }

  private boolean isDropped(int index) {
    return (boolean) FLAG.getAcquire(dropped, index);
  }

  private static int indexOf(
      LongUnaryOperator wordAt, int count, long hash, byte[] key, int start, int length) {
    for (int i = first(wordAt, count, hash); i < count && hashOf(wordAt, i) == hash; i++) {
      if (matches(wordAt, i, entry(hash, key, start, length))) {
        return i;
      }
    }
    return -1;
  }

  /** The first entry whose hash is not less than {@code hash}. */
  private static int first(LongUnaryOperator wordAt, int count, long hash) {
    int low = 0;
    int high = count;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (hashOf(wordAt, middle) < hash) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static long hashOf(LongUnaryOperator wordAt, int index) {
    return wordAt.applyAsLong((long) index * ENTRY_WORDS);
  }

  private static boolean matches(LongUnaryOperator wordAt, int index, long[] entry) {
    for (int i = 0; i < ENTRY_WORDS; i++) {
      if (wordAt.applyAsLong((long) index * ENTRY_WORDS + i) != entry[i]) {
        return false;
      }
    }
    return true;
  }
}

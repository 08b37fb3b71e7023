package io.overlap.engine.rows;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.overlap.engine.CountedEntries;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.Varints;
import io.overlap.kernel.keys.Words;
import io.overlap.model.UsageException;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.task.Picker;
import io.overlap.spark.task.Readings;
import io.overlap.spark.task.Tasks;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Lets 128-bit digests stand for rows in a {@link Selection#differenceOfDigests}, and fetches the
 * rows of the digests that are left. Each digest carries the position of its row as its rank. Equal
 * digests are taken to be of equal rows, so any one position serves for all of them.
 *
 * <p>A digest is the 128-bit XXH3 of an entry, under a seed that is drawn for the job.
 */
public final class RowDigests implements Serializable {
  /** About what a digest takes in a shuffle, with its count and its position. */
  public static final int SHUFFLED_BYTES = 24;

  private static final long serialVersionUID = 1L;
  private static final int DIGEST_BYTES = 2 * Long.BYTES;

  // A request for a row: | its partition, 4 bytes | its index, 4 bytes | count | half its digest |.
  // The first two are big-endian, so that requests sort by them.
  private static final int COUNT_AT = Long.BYTES;
  private static final int DIGEST_AT = 2 * Long.BYTES;
  private static final int REQUEST_BYTES = 3 * Long.BYTES;

  /** Sends a request to the partition of its row. */
  public static final KeyBlocks.Router TO_ROWS =
      (requests, partitions) -> {
        for (int i = 0; i < requests.size(); i++) {
          partitions[i] = Integer.reverseBytes(Words.getInt(requests.bytes(), requests.offset(i)));
        }
      };

  private final long seed;

  public RowDigests(Run run) {
    seed = run.digestSeed();
  }

  /** A digest for each of {@code entries}, whose partitions are numbered from {@code first}. */
  public JavaRDD<KeyBatch> of(JavaRDD<KeyBatch> entries, int first) {
    return entries.mapPartitionsWithIndex(
        (partition, batches) -> Tasks.map(batches, new Digester(first + partition)::digest), false);
  }

  /** A request for the row of each of the {@code unequal} digests, which have counts. */
  public static JavaRDD<KeyBatch> requests(JavaRDD<KeyBatch> unequal) {
    return unequal.mapPartitions(
        batches -> {
          var requests = new KeyBatch();
          return Tasks.map(batches, digests -> request(digests, requests));
        });
  }

  /**
   * The requested rows as {@link CountedEntries}. A partition with no request is not read.
   *
   * @param sorted the requests, in the partitions of {@code pickers}
   */
  public JavaRDD<KeyBatch> fetch(JavaRDD<KeyBatch> sorted, JavaRDD<Picker<KeyBatch>> pickers) {
    return sorted.zipPartitions(
        pickers, (requests, one) -> Tasks.iterate(new Fetcher(requests, one.next())));
  }

  private static KeyBatch request(KeyBatch digests, KeyBatch requests) {
    requests.clear();
    byte[] bytes = digests.bytes();
    for (int i = 0; i < digests.size(); i++) {
      int rank = digests.rankOffset(i);
      long position =
          Varints.get(bytes, rank) << Integer.SIZE | Varints.get(bytes, Varints.endOf(bytes, rank));
      int at = requests.addBlank(REQUEST_BYTES);
      Words.putLong(requests.bytes(), at, Long.reverseBytes(position));
      Words.putLong(requests.bytes(), at + COUNT_AT, digests.counts()[i]);
      Words.putLong(requests.bytes(), at + DIGEST_AT, Words.getLong(bytes, digests.offset(i)));
    }
    return requests;
  }

  private final class Digester {
    private final Hasher128 hasher = Hashing.xxh3_128(seed);
    private final byte[] buffer = new byte[KeyBatch.CAPACITY * (DIGEST_BYTES + Varints.MAX_BYTES)];
    private final KeyBatch digests = new KeyBatch();
    private final int partition;
    private int index;

    Digester(int partition) {
      this.partition = partition;
    }

    KeyBatch digest(KeyBatch entries) {
      if (index > Integer.MAX_VALUE - entries.size()) {
        throw new UsageException(
            "--approx takes at most 2 billion rows from a file that cannot be split. Divide it.");
      }
      digests.borrow(buffer);
      byte[] bytes = entries.bytes();
      for (int i = 0, at = 0; i < entries.size(); i++) {
        HashValue128 digest =
            hasher.hashBytesTo128Bits(bytes, entries.offset(i), entries.length(i));
        Words.putLong(buffer, at, digest.getLeastSignificantBits());
        Words.putLong(buffer, at + Long.BYTES, digest.getMostSignificantBits());
        digests.addSlice(at, DIGEST_BYTES);
        int rank = at + DIGEST_BYTES;
        at = Varints.put(index++, buffer, Varints.put(partition, buffer, rank));
        digests.setRank(i, rank, at - rank);
      }
      return digests;
    }
  }

  private final class Fetcher implements Tasks.Producer<KeyBatch> {
    private final Hasher128 hasher = Hashing.xxh3_128(seed);
    private final Iterator<KeyBatch> batches;
    private final Picker<KeyBatch> rows;
    private final KeyBatch fetched = new KeyBatch();
    private KeyBatch requests = new KeyBatch();
    private int size;
    private int next;

    Fetcher(Iterator<KeyBatch> batches, Picker<KeyBatch> rows) {
      this.batches = batches;
      this.rows = Tasks.closeAtEnd(rows);
    }

    @Override
    public @Nullable KeyBatch next() throws IOException {
      if (next == size) {
        if (!batches.hasNext()) {
          rows.close();
          return null;
        }
        requests = batches.next();
        size = requests.size();
        next = 0;
      }
      fetched.clear();
      for (; next < size && !fetched.isFull(); next++) {
        fetch(requests.bytes(), requests.offset(next));
      }
      return fetched;
    }

    private void fetch(byte[] request, int at) throws IOException {
      KeyBatch row = rows.at((int) Long.reverseBytes(Words.getLong(request, at)));
      if (row == null
          || hasher
                  .hashBytesTo128Bits(row.bytes(), row.offset(0), row.length(0))
                  .getLeastSignificantBits()
              != Words.getLong(request, at + DIGEST_AT)) {
        throw new Readings.Differ("An input");
      }
      CountedEntries.add(row, 0, Words.getLong(request, at + COUNT_AT), fetched);
    }
  }
}

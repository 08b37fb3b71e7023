package io.overlap.output;

import io.overlap.kernel.Block;
import io.overlap.kernel.KeyBatch;
import io.overlap.spark.KeyBlocks;
import io.overlap.spark.Run;
import io.overlap.spark.Tasks;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.serializer.KryoSerializer;
import scala.Tuple2;

/** Orders keys by their bytes with Spark's external sort. Their states go with them. */
public final class KeySort {
  // Spark sorts keys as objects, at several times their packed size.
  private static final long PARTITION_BYTES = 16 << 20;

  private KeySort() {}

  /** Computes {@code keys} at once, to learn their size and range. */
  public static JavaRDD<KeyBatch> sort(Run run, JavaRDD<KeyBatch> keys) {
    JavaRDD<Block> kept = run.keep(KeyBlocks.pack(run, keys));
    long bytes = kept.map(Block::streamBytes).fold(0L, Long::sum);
    JavaPairRDD<byte[], Integer> sorted =
        KeyBlocks.unpack(kept)
            .flatMapToPair(KeySort::copies)
            .sortByKey(new ByteOrder(), true, Math.toIntExact(bytes / PARTITION_BYTES + 1));
    ((ShuffledRDD<?, ?, ?>) sorted.rdd()).setSerializer(new KryoSerializer(run.spark().getConf()));
    run.removeShuffleAtEnd((ShuffleDependency<?, ?, ?>) sorted.rdd().dependencies().head());
    return sorted.mapPartitions(KeySort::batches);
  }

  private static Iterator<Tuple2<byte[], Integer>> copies(KeyBatch keys) {
    return IntStream.range(0, keys.size())
        .mapToObj(i -> new Tuple2<>(keys.copyOf(i), keys.state(i)))
        .toList()
        .iterator();
  }

  private static Iterator<KeyBatch> batches(Iterator<Tuple2<byte[], Integer>> sorted) {
    var keys = new KeyBatch();
    return Tasks.iterate(
        () -> {
          keys.clear();
          while (!keys.isFull() && sorted.hasNext()) {
            Tuple2<byte[], Integer> key = sorted.next();
            keys.addCopy(key._1(), 0, key._1().length);
            keys.setState(keys.size() - 1, key._2());
          }
          return keys.size() == 0 ? null : keys;
        });
  }

  private static final class ByteOrder implements Comparator<byte[]>, Serializable {
    private static final long serialVersionUID = 1L;

    @Override
    public int compare(byte[] left, byte[] right) {
      return Arrays.compareUnsigned(left, right);
    }
  }
}

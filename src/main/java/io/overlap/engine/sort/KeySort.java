package io.overlap.engine.sort;

import io.overlap.engine.Result;
import io.overlap.engine.bitmap.IntegerResult;
import io.overlap.engine.bitmap.ValueSort;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyOrder;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.task.Tasks;
import java.util.Iterator;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.serializer.KryoSerializer;
import scala.Tuple2;

/** Orders keys with Spark's external sort. Their states go with them. */
public final class KeySort {
  // Spark sorts keys as objects, at several times their packed size.
  private static final long PARTITION_BYTES = 16 << 20;

  private KeySort() {}

  /** The same keys in order, within partitions and from each to the next. This runs Spark jobs. */
  public static Result sort(Run run, Result result, KeySchema key) {
    if (result instanceof IntegerResult integers && !integers.needsStates()) {
      return integers.sorted(run, ValueSort.Order.SIGNED);
    }
    JavaRDD<KeyBatch> sorted = sort(run, result.keys(), key);
    return () -> sorted;
  }

  private static JavaRDD<KeyBatch> sort(Run run, JavaRDD<KeyBatch> keys, KeySchema key) {
    JavaRDD<Block> kept = run.persist(KeyBlocks.pack(run, keys));
    return sortPairs(run, KeyBlocks.unpack(kept).flatMapToPair(KeySort::copies), kept, key)
        .mapPartitions(sorted -> batches(sorted, KeySort::addKey));
  }

  /** Computes {@code rows} at once, and gives them in the order of their keys, without these. */
  public static JavaRDD<KeyBatch> sortRows(Run run, JavaRDD<RowBatch> rows, KeySchema key) {
    JavaRDD<Block> kept = run.persist(rows.map(RowBatch::pack));
    return sortPairs(run, kept.flatMapToPair(KeySort::keyedRows), kept, key)
        .mapPartitions(sorted -> batches(sorted, KeySort::addRow));
  }

  private static <V> JavaPairRDD<byte[], V> sortPairs(
      Run run, JavaPairRDD<byte[], V> pairs, JavaRDD<Block> packed, KeySchema key) {
    long bytes = packed.map(Block::streamBytes).fold(0L, Long::sum);
    JavaPairRDD<byte[], V> sorted =
        pairs.sortByKey(new KeyOrder(key), true, Math.toIntExact(bytes / PARTITION_BYTES + 1));
    SparkConf settings = run.spark().getConf().set("spark.kryo.registrationRequired", "false");
    ((ShuffledRDD<?, ?, ?>) sorted.rdd()).setSerializer(new KryoSerializer(settings));
    run.removeShuffleAtEnd((ShuffleDependency<?, ?, ?>) sorted.rdd().dependencies().head());
    return sorted;
  }

  private static Iterator<Tuple2<byte[], byte[]>> keyedRows(Block block) {
    RowBatch rows = new RowBatch().unpack(block);
    return IntStream.range(0, rows.size())
        .mapToObj(i -> new Tuple2<>(rows.keys().copyOf(i), rows.rows().copyOf(i)))
        .toList()
        .iterator();
  }

  private static Iterator<Tuple2<byte[], Integer>> copies(KeyBatch keys) {
    return IntStream.range(0, keys.size())
        .mapToObj(i -> new Tuple2<>(keys.copyOf(i), keys.state(i)))
        .toList()
        .iterator();
  }

  private static void addKey(KeyBatch keys, Tuple2<byte[], Integer> keyAndState) {
    keys.addCopy(keyAndState._1(), 0, keyAndState._1().length);
    keys.setState(keys.size() - 1, keyAndState._2());
  }

  private static void addRow(KeyBatch rows, Tuple2<byte[], byte[]> keyAndRow) {
    rows.addCopy(keyAndRow._2(), 0, keyAndRow._2().length);
  }

  private static <T> Iterator<KeyBatch> batches(Iterator<T> sorted, BiConsumer<KeyBatch, T> add) {
    var batch = new KeyBatch();
    return Tasks.iterate(
        () -> {
          batch.clear();
          while (!batch.isFull() && sorted.hasNext()) {
            add.accept(batch, sorted.next());
          }
          return batch.size() == 0 ? null : batch;
        });
  }
}

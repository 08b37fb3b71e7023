package io.overlap.spark.shuffle;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;
import scala.Option;
import scala.reflect.OptManifest;

/** Regroups partitions without a shuffle. */
public final class Partitions {
  private Partitions() {}

  /** The partitions of one or more {@code rdds}, in order. */
  public static <T> JavaRDD<T> concat(List<JavaRDD<T>> rdds) {
    return rdds.stream().reduce(JavaRDD::union).orElseThrow();
  }

  /**
   * Coalesces adjacent partitions into at most {@code count}. Unlike Spark's default, it keeps
   * order.
   */
  public static <T> JavaRDD<T> coalesceInOrder(JavaRDD<T> rdd, int count) {
    if (rdd.getNumPartitions() <= count) {
      return rdd;
    }
    Option<PartitionCoalescer> neighbours = Option.apply(new Neighbours());
    return rdd.rdd().coalesce(count, false, neighbours, null).toJavaRDD();
  }

  // Under Scala 2.12 Spark asks for a scala.Serializable, which Java cannot name under 2.13.
  // OptManifest is an interface with no methods that extends the right one in each.
  private static final class Neighbours implements PartitionCoalescer, OptManifest<Object> {
    private static final long serialVersionUID = 1L;

    @Override
    public PartitionGroup[] coalesce(int count, RDD<?> parent) {
      PartitionGroup[] groups = new PartitionGroup[count];
      Arrays.setAll(groups, group -> new PartitionGroup(Option.empty()));
      Partition[] partitions = parent.partitions();
      for (int i = 0; i < partitions.length; i++) {
        groups[(int) ((long) i * count / partitions.length)].partitions().$plus$eq(partitions[i]);
      }
      return groups;
    }
  }
}

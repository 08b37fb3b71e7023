package io.overlap.spark.shuffle;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.Partition;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.RDD;
import scala.Function1;
import scala.Option;
import scala.reflect.OptManifest;

/** Regroups partitions without a shuffle. */
public final class Partitions {
  private static final int MAX_PLAIN_UNION = 8;

  private Partitions() {}

  /** The partitions of {@code rdd} from {@code from} up to {@code toExclusive}. */
  public static <T> JavaRDD<T> range(JavaRDD<T> rdd, int from, int toExclusive) {
    Filter isInRange = index -> (int) index >= from && (int) index < toExclusive;
    return PartitionPruningRDD.create(rdd.rdd(), isInRange).toJavaRDD();
  }

  /** The partitions of {@code rdd} that have these {@code indexes}, in their order in it. */
  public static <T> JavaRDD<T> some(JavaRDD<T> rdd, Set<Integer> indexes) {
    Set<Integer> shipped = Set.copyOf(indexes);
    Filter isChosen = index -> shipped.contains((Integer) index);
    return PartitionPruningRDD.create(rdd.rdd(), isChosen).toJavaRDD();
  }

  private interface Filter extends Function1<Object, Object>, Serializable {}

  /** For each partition, one element: the iterators of that partition of all {@code rdds}. */
  public static <T> JavaRDD<List<Iterator<T>>> zip(List<JavaRDD<T>> rdds) {
    JavaRDD<List<Iterator<T>>> zipped =
        rdds.get(0).mapPartitions(first -> List.of(List.of(first)).iterator());
    for (JavaRDD<T> rdd : rdds.subList(1, rdds.size())) {
      zipped =
          zipped.zipPartitions(
              rdd,
              (earlier, next) ->
                  List.of(Stream.concat(earlier.next().stream(), Stream.of(next)).toList())
                      .iterator());
    }
    return zipped;
  }

  /** The partitions of one or more {@code rdds}, in order. */
  public static <T> JavaRDD<T> concat(List<JavaRDD<T>> rdds) {
    return rdds.size() <= MAX_PLAIN_UNION
        ? rdds.stream().reduce(JavaRDD::union).orElseThrow()
        : WideUnion.of(rdds.stream().map(JavaRDD::rdd).toList()).toJavaRDD();
  }

  /**
   * Coalesces adjacent partitions into at most {@code count}. Unlike Spark's default, it keeps
   * order. Each task prefers the host that most of its partitions do.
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
      Partition[] partitions = parent.partitions();
      PartitionGroup[] groups = new PartitionGroup[count];
      for (int group = 0; group < count; group++) {
        List<Partition> own =
            List.of(
                Arrays.copyOfRange(
                    partitions,
                    (int) ((long) group * partitions.length / count),
                    (int) ((group + 1L) * partitions.length / count)));
        groups[group] = new PartitionGroup(commonestHost(parent, own, group));
        own.forEach(groups[group].partitions()::$plus$eq);
      }
      return groups;
    }

    // Groups take turns among hosts with equal votes, as all have after a shuffle on a few hosts.
    private static Option<String> commonestHost(
        RDD<?> parent, List<Partition> partitions, int turn) {
      Map<String, Integer> votes = new TreeMap<>();
      for (Partition partition : partitions) {
        parent
            .context()
            .getPreferredLocs(parent, partition.index())
            .foreach(place -> votes.merge(place.host(), 1, Integer::sum));
      }
      int most = votes.values().stream().max(Integer::compare).orElse(0);
      votes.values().removeIf(count -> count < most);
      return votes.isEmpty()
          ? Option.empty()
          : Option.apply(List.copyOf(votes.keySet()).get(turn % votes.size()));
    }
  }
}

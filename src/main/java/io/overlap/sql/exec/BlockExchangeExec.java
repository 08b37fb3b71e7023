package io.overlap.sql.exec;

import io.overlap.spark.rows.Seqs;
import io.overlap.spark.task.ScratchFiles;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.FutureAction;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.exchange.ShuffleOrigin;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.concurrent.Future;
import scala.math.BigInt;

/**
 * Spark's own shuffle exchange, around which this corrects two things that take a block for a row.
 *
 * <p>Adaptive execution drops a limit, a sort or an aggregate by an exchange's number of rows, so
 * this gives no number but 0. And from 4.1 on, Spark can compare checksums of a map task's rows
 * between attempts, and roll back the stages after it. Blocks differ whenever the rows came in
 * another order, so the checksum is turned off where only the order can differ.
 */
@SuppressWarnings({
  "serial",
  "rawtypes",
  "unchecked"
}) // Spark ships plans to tasks, and each of these is serializable.
public final class BlockExchangeExec extends RawExchange implements ShuffleExchangeLike, CaseClass {
  private static final long serialVersionUID = 1L;
  private static final List<String> CHECKSUM_SETTINGS =
      List.of(
          "spark.sql.shuffle.orderIndependentChecksum.enabled",
          "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch");

  private final ShuffleExchangeExec exchange;
  private final boolean skipsChecksum;

  public BlockExchangeExec(Partitioning partitioning, boolean skipsChecksum, SparkPlan child) {
    exchange = CaseClass.withDefaults(ShuffleExchangeExec.class, partitioning, child);
    this.skipsChecksum = skipsChecksum;
  }

  /** The operators that fill it. */
  public List<PackExec> packs() {
    return packsIn(child()).toList();
  }

  private static Stream<PackExec> packsIn(SparkPlan plan) {
    if (plan instanceof PackExec pack) {
      return Stream.of(pack);
    }
    return Seqs.stream(plan.children())
        .limit(plan instanceof AfterExec ? 1 : Long.MAX_VALUE)
        .flatMap(BlockExchangeExec::packsIn);
  }

  /** The size is that of Spark's rows, so that its thresholds keep their meaning. */
  @Override
  public Statistics runtimeStatistics() {
    Statistics ofBlocks = exchange.runtimeStatistics();
    long bytes =
        packs().stream().mapToLong(pack -> pack.longMetric(PackExec.ROW_BYTES).value()).sum();
    return new Statistics(
        BigInt.apply(bytes),
        ofBlocks.rowCount().filter(rows -> rows.signum() == 0),
        ofBlocks.attributeStats(),
        ofBlocks.isRuntime());
  }

  /** Spark's exchange, after it has read the settings for its shuffle. */
  private ShuffleExchangeExec prepared() {
    ScratchFiles.closeDriversFolders(JavaSparkContext.fromSparkContext(sparkContext()));
    if (skipsChecksum) {
      exchange.inputRDD();
      SQLConf settings = conf().clone();
      CHECKSUM_SETTINGS.forEach(name -> settings.setConfString(name, "false"));
      SQLConf.withExistingConf(settings, exchange::shuffleDependency);
    }
    return exchange;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return prepared().execute();
  }

  @Override
  public Future<MapOutputStatistics> submitShuffleJob() {
    return prepared().submitShuffleJob();
  }

  @Override
  public Future<MapOutputStatistics> mapOutputStatisticsFuture() {
    return prepared().mapOutputStatisticsFuture();
  }

  @Override
  public RDD<?> getShuffleRDD(ShufflePartitionSpec[] partitions) {
    return prepared().getShuffleRDD(partitions);
  }

  @Override
  public int numMappers() {
    return prepared().numMappers();
  }

  @Override
  public int numPartitions() {
    return outputPartitioning().numPartitions();
  }

  @Override
  public Option<Object> advisoryPartitionSize() {
    return exchange.advisoryPartitionSize();
  }

  @Override
  public ShuffleOrigin shuffleOrigin() {
    return exchange.shuffleOrigin();
  }

  @Override
  public Partitioning outputPartitioning() {
    return exchange.outputPartitioning();
  }

  @Override
  public Map<String, SQLMetric> metrics() {
    return exchange.metrics();
  }

  @Override
  public SparkPlan child() {
    return exchange.child();
  }

  @Override
  public SparkPlan withNewChildInternal(TreeNode other) {
    return new BlockExchangeExec(outputPartitioning(), skipsChecksum, (SparkPlan) other);
  }

  @Override
  public String nodeName() {
    return "Exchange";
  }

  @Override
  public Iterator<Object> stringArgs() {
    return Seqs.<Object>toScala(List.of(outputPartitioning(), "[plan_id=" + id() + "]")).iterator();
  }

  @Override
  public List<Object> elements() {
    return List.of(outputPartitioning(), skipsChecksum, child());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BlockExchangeExec that && elements().equals(that.elements());
  }

  @Override
  public int hashCode() {
    return elements().hashCode();
  }

  // Only Spark 4 has the rest. Its last four methods are state for starting and cancelling the job,
  // which the inner exchange does.

  @SuppressWarnings("MissingOverride")
  public int shuffleId() {
    return prepared().shuffleDependency().shuffleId();
  }

  @SuppressWarnings("MissingOverride")
  public void cancelShuffleJob(Option<String> reason) {
    try {
      MethodUtils.invokeMethod(exchange, "cancelShuffleJob", reason);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Could not cancel a shuffle.", failure);
    }
  }

  @SuppressWarnings("MissingOverride")
  public AtomicReference<Option<FutureAction<MapOutputStatistics>>> futureAction() {
    throw new UnsupportedOperationException();
  }

  @SuppressWarnings("MissingOverride")
  public void org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$_setter_$futureAction_$eq(
      AtomicReference<Option<FutureAction<MapOutputStatistics>>> action) {
    throw new UnsupportedOperationException();
  }

  @SuppressWarnings("MissingOverride")
  public boolean org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$isCancelled() {
    throw new UnsupportedOperationException();
  }

  @SuppressWarnings("MissingOverride")
  public void org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$isCancelled_$eq(
      boolean isCancelled) {
    throw new UnsupportedOperationException();
  }
}

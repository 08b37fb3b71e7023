package io.overlap.spark;

import io.overlap.model.internal.Printable;
import io.overlap.spark.storage.Storage;
import io.overlap.spark.task.IdempotentAccumulator;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.PersistedUpdates;
import io.overlap.spark.task.Readings;
import io.overlap.spark.task.ScratchFiles;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.AccumulatorV2;

/**
 * The driver's side of one operation: its use of a borrowed session, and its warnings. Closing it
 * releases everything that it made Spark hold. It is not serializable, so no task captures it.
 */
public final class Run implements AutoCloseable {
  /** The local property in which Spark keeps a job's label. */
  public static final String JOB_DESCRIPTION = "spark.job.description";

  private static final String CALL_SITE = "callSite.short";

  private final SparkSession session;
  private final JavaSparkContext spark;
  private Capacity capacity;
  private final Deque<Runnable> cleanUps = new ArrayDeque<>();
  private final ScratchDisk scratch = new ScratchDisk(this);
  private final List<IdempotentAccumulator> accumulators = new ArrayList<>();
  private final List<Readings> readings = new ArrayList<>();
  private final long hashSeed;
  private final Set<String> warnings = new LinkedHashSet<>();

  private final Set<String> notes = new LinkedHashSet<>();
  private final Storage storage;

  public Run(SparkSession session) {
    this(session, new SecureRandom().nextLong());
  }

  /** A run that puts each key in the same partition as every other run with this seed does. */
  public Run(SparkSession session, long hashSeed) {
    this.session = session;
    this.hashSeed = hashSeed;
    spark = JavaSparkContext.fromSparkContext(session.sparkContext());
    capacity = Capacity.of(spark, OptionalLong.empty());
    ScratchFiles.closeDriversFolders(spark);
    storage = Storage.shared(this);
  }

  /** Work that starts Spark jobs. */
  @FunctionalInterface
  public interface Step<T> {
    T run() throws IOException;
  }

  public SparkSession session() {
    return session;
  }

  public JavaSparkContext spark() {
    return spark;
  }

  public Capacity capacity() {
    return capacity;
  }

  /** Says how much the job reads, by which dynamic allocation's cores are planned. */
  public void expectInput(long bytes) {
    capacity = Capacity.of(spark, OptionalLong.of(bytes));
  }

  public Storage storage() {
    return storage;
  }

  /**
   * The seed of the hashes that route keys and place them in tables. Every attempt of a task gets
   * the same one, and no input can be made to collide under one that is drawn at random.
   */
  public long hashSeed() {
    return hashSeed;
  }

  /** The seed of prefilters, whose hashes must say nothing about a key's bucket. */
  public long filterSeed() {
    return hashSeed - 1;
  }

  /** The seed of the hash that divides keys among passes. */
  public long sliceSeed() {
    return hashSeed - 2;
  }

  /** The seed of the digests that stand for rows. */
  public long digestSeed() {
    return hashSeed - 3;
  }

  /** Runs {@code step} with its jobs labelled for the progress bar and the Spark UI. */
  public <T> T step(String label, Step<T> step) {
    String callersLabel = spark.getLocalProperty(JOB_DESCRIPTION);
    spark.setJobDescription(label);
    try {
      return stage(label, step);
    } finally {
      spark.setJobDescription(callersLabel);
    }
  }

  /** Gives its name in the Spark UI to any stage whose last RDD is made by {@code step}. */
  public <T> T stage(String name, Step<T> step) {
    String callersName = spark.getLocalProperty(CALL_SITE);
    spark.setLocalProperty(CALL_SITE, "Overlap: " + name);
    try {
      return step.run();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } finally {
      spark.setLocalProperty(CALL_SITE, callersName);
    }
  }

  public <T> Broadcast<T> broadcast(T value) {
    Broadcast<T> broadcast = spark.broadcast(value);
    atEnd(
        () -> {
          if (broadcast.isValid()) {
            broadcast.destroy(waitsForCleanUps());
          }
        });
    return broadcast;
  }

  /**
   * The elements of {@code rdd}, which must not be reused, persisted on the executors' disks once
   * computed. Only the RDD that this returns reads them from there.
   */
  <T> JavaRDD<T> persist(JavaRDD<T> rdd, StorageLevel level) {
    IdempotentAccumulator[] upstream = accumulators.toArray(IdempotentAccumulator[]::new);
    JavaRDD<Object> persisted = PersistedUpdates.append(rdd, upstream).persist(level);
    atEnd(() -> persisted.unpersist(waitsForCleanUps()));
    return PersistedUpdates.replay(persisted, upstream);
  }

  /** Makes an accumulator known to Spark, and keeps it exact across {@link #persist}. */
  public <A extends AccumulatorV2<?, ?> & IdempotentAccumulator> A register(A accumulator) {
    spark.sc().register(accumulator);
    accumulators.add(accumulator);
    return accumulator;
  }

  public <V extends Serializable> PartitionAccumulator<V> newAccumulator() {
    return register(new PartitionAccumulator<V>());
  }

  /** Checksums of what is read from the {@code input} of this name. */
  public Readings newReadings(String input) {
    var added = new Readings(input, newAccumulator());
    readings.add(added);
    return added;
  }

  /**
   * Called once the result has been checked. What is lost of it from then on is computed again only
   * from the very rows that it was first computed from.
   */
  public void pinReadings() {
    readings.forEach(Readings::pin);
  }

  /** How often Spark attempts a stage, which also bounds what Overlap attempts again. */
  public int maxAttempts() {
    return spark.sc().conf().getInt("spark.stage.maxConsecutiveAttempts", 4);
  }

  public ScratchDisk scratch() {
    return scratch;
  }

  public void warn(String warning) {
    warnings.add(Printable.withoutCredentials(warning));
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Adds a sentence for the summary that is no cause for alarm. */
  public void note(String note) {
    notes.add(Printable.withoutCredentials(note));
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  /** Adds to what {@link #close} does, latest first. */
  private void atEnd(Runnable cleanUp) {
    cleanUps.push(cleanUp);
  }

  // Spark prints stack traces if it is stopped during a removal. On a cluster, waiting could
  // instead fail a finished job for an executor that has gone.
  private boolean waitsForCleanUps() {
    return spark.isLocal();
  }

  @Override
  public void close() {
    while (!cleanUps.isEmpty() && !spark.sc().isStopped()) {
      cleanUps.pop().run();
    }
    scratch.removeAll(waitsForCleanUps());
  }
}

package io.overlap.output.format;

import io.overlap.model.Compression;
import io.overlap.spark.PartitionSum;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.Partitions;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/** Writes a result as {@code part-*} files, in tasks, through the committer that Hadoop selects. */
public final class PartFiles {
  private static final int PARTS_PER_CORE = 4;
  private static final int PARTITIONS_PER_PART = 16;

  private PartFiles() {}

  /** Writes parts, in the result's order, into a new folder. Returns the number of records. */
  public static long write(Run run, EncodedResult result, Compression compression, Path folder) {
    // A result with partition folders was already coalesced, before it was grouped.
    JavaRDD<Chunk> parts = result.hasFolders() ? result.chunks() : asParts(run, result.chunks());
    return save(run, parts, result, compression, folder);
  }

  /** Writes a part for each partition. */
  public static long writeEach(
      Run run, EncodedResult result, Compression compression, Path folder) {
    return save(run, result.chunks(), result, compression, folder);
  }

  /** Computes the result in parallel, then writes it as a single part from one task. */
  public static long writeOne(Run run, EncodedResult result, Compression compression, Path folder) {
    return save(run, asOnePartition(run, result.chunks()), result, compression, folder);
  }

  /** Enough parts to keep every core busy, but far fewer than there are buckets. */
  public static <T> JavaRDD<T> asParts(Run run, JavaRDD<T> rdd) {
    int least = run.capacity().cores() * PARTS_PER_CORE;
    return Partitions.coalesceInOrder(
        rdd, Math.max(least, rdd.getNumPartitions() / PARTITIONS_PER_PART));
  }

  static <T> JavaRDD<T> asOnePartition(Run run, JavaRDD<T> rdd) {
    if (rdd.getNumPartitions() <= 1) {
      return rdd;
    }
    JavaRDD<T> kept = run.persist(rdd);
    kept.foreachPartition(persisted -> {});
    return Partitions.coalesceInOrder(kept, 1);
  }

  private static long save(
      Run run, JavaRDD<Chunk> parts, EncodedResult result, Compression compression, Path folder) {
    Configuration settings = run.storage().configurationFor(folder);
    PartFormat.configure(settings, result, compression);
    settings.setBoolean(FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, false);
    PartitionSum records = new PartitionSum(run);
    records
        .over(parts, Chunk::records)
        .mapToPair(chunk -> new Tuple2<>(NullWritable.get(), chunk))
        .saveAsNewAPIHadoopFile(
            folder.toString(), NullWritable.class, Chunk.class, PartFormat.class, settings);
    return records.value();
  }
}

package io.overlap.output;

import io.overlap.model.Compression;
import io.overlap.spark.Codecs;
import io.overlap.spark.Partitions;
import io.overlap.spark.Run;
import io.overlap.spark.Total;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/** Writes a result as {@code part-*} files, in tasks, through the committer that Hadoop selects. */
public final class PartFiles {
  private static final String HEADER = "overlap.part.header";
  private static final String SUFFIX = "overlap.part.suffix";
  private static final String COMPRESSION = "overlap.part.compression";
  private static final int BUFFER_BYTES = 256 << 10;
  private static final int PARTS_PER_CORE = 4;
  private static final int PARTITIONS_PER_PART = 16;

  private PartFiles() {}

  /** Writes parts, in the result's order, into a new folder. Returns the number of records. */
  public static long write(Run run, Encoded result, Compression compression, Path folder) {
    int partitions = result.chunks().getNumPartitions();
    return save(
        run,
        Partitions.join(result.chunks(), partCount(run, partitions)),
        result,
        compression,
        folder);
  }

  /** Writes a part for each partition. */
  public static long writeEach(Run run, Encoded result, Compression compression, Path folder) {
    return save(run, result.chunks(), result, compression, folder);
  }

  /** Computes the result in parallel, then writes it as a single part from one task. */
  public static long writeOne(Run run, Encoded result, Compression compression, Path folder) {
    return save(run, asOnePartition(run, result.chunks()), result, compression, folder);
  }

  /** Enough parts to keep every core busy, but far fewer than there are buckets. */
  static int partCount(Run run, int partitions) {
    return Math.max(run.capacity().cores() * PARTS_PER_CORE, partitions / PARTITIONS_PER_PART);
  }

  static <T> JavaRDD<T> asOnePartition(Run run, JavaRDD<T> rdd) {
    if (rdd.getNumPartitions() > 1) {
      run.keep(rdd).foreachPartition(kept -> {});
    }
    return Partitions.join(rdd, 1);
  }

  private static long save(
      Run run, JavaRDD<Chunk> parts, Encoded result, Compression compression, Path folder) {
    var settings = new Configuration(run.storage().configuration());
    settings.set(HEADER, HexFormat.of().formatHex(result.header()));
    settings.set(SUFFIX, result.suffix() + compression.suffix());
    settings.setEnum(COMPRESSION, compression);
    settings.setBoolean(FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, false);
    Total records = new Total(run);
    records
        .over(parts, Chunk::records)
        .mapToPair(chunk -> new Tuple2<>(NullWritable.get(), chunk))
        .saveAsNewAPIHadoopFile(
            folder.toString(), NullWritable.class, Chunk.class, Format.class, settings);
    return records.value();
  }

  /** Public because Hadoop makes it by reflection. */
  public static final class Format extends FileOutputFormat<NullWritable, Chunk> {
    @Override
    public RecordWriter<NullWritable, Chunk> getRecordWriter(TaskAttemptContext task)
        throws IOException {
      Configuration settings = task.getConfiguration();
      int part = task.getTaskAttemptID().getTaskID().getId();
      String name = String.format(Locale.ROOT, "part-%05d%s", part, settings.get(SUFFIX));
      Path file = new Path(getDefaultWorkFile(task, "").getParent(), name);
      FileSystem fileSystem = file.getFileSystem(settings);
      // A task can outlive its failed job, and must not bring the staging folder back.
      fileSystem.getFileStatus(getOutputPath(task));
      OutputStream out =
          new BufferedOutputStream(
              Codecs.compress(
                  settings.getEnum(COMPRESSION, Compression.NONE), fileSystem.create(file, false)),
              BUFFER_BYTES);
      out.write(HexFormat.of().parseHex(settings.get(HEADER, "")));
      return new RecordWriter<>() {
        @Override
        public void write(NullWritable none, Chunk chunk) throws IOException {
          out.write(chunk.bytes());
        }

        @Override
        public void close(TaskAttemptContext ended) throws IOException {
          out.close();
        }
      };
    }
  }
}

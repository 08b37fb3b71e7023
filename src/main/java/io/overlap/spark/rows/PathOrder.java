package io.overlap.spark.rows;

import io.overlap.model.UsageException;
import io.overlap.spark.storage.PathComparator;
import io.overlap.spark.task.Tasks;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.HadoopPartition;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.UnionPartition;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a scan of files anew, so that its partitions follow the files' paths. Spark orders them by
 * size.
 */
public final class PathOrder {
  // Spark's default for spark.sql.files.openCostInBytes.
  private static final long OPEN_COST_BYTES = 4 << 20;

  private PathOrder() {}

  /** A range of a file's bytes. */
  public record Range(Path file, long start, long endExclusive) {}

  /**
   * {@code rdd} with partitions in the order of its files' paths. It is returned unchanged if it
   * does more than map file scans and their unions.
   */
  public static <T> JavaRDD<T> of(JavaRDD<T> rdd) {
    List<Piece> pieces = piecesOf(rdd);
    Map<Integer, Long> bytes = new HashMap<>();
    for (Piece piece : pieces) {
      bytes.merge(piece.partition.index(), piece.file == null ? 0 : cost(piece.file), Long::sum);
    }
    pieces.sort(
        Comparator.comparing(Piece::path, PathComparator.INSTANCE).thenComparingLong(Piece::start));
    return pieces.isEmpty()
        ? rdd
        : computed(
            rdd, pack(pieces, Collections.max(bytes.values())).stream().map(List::of).toList());
  }

  /**
   * {@code rdd}, which only maps scans of listed files, with a partition for each list of ranges.
   */
  public static <T> JavaRDD<T> over(JavaRDD<T> rdd, List<List<Range>> partitions) {
    Map<Path, Piece> byPath = new HashMap<>();
    piecesOf(rdd).forEach(piece -> byPath.put(piece.path, piece));
    return computed(
        rdd,
        partitions.stream()
            .map(ranges -> ranges.stream().map(one -> narrowed(byPath.get(one.file), one)).toList())
            .map(pieces -> pack(pieces, Long.MAX_VALUE))
            .toList());
  }

  private static Piece narrowed(@Nullable Piece piece, Range range) {
    PartitionedFile file = piece == null ? null : piece.file;
    if (piece == null || file == null) {
      throw new UsageException(
          "A plug-in has replaced Spark's scan of %s, which Overlap must cut itself. Turn the plug-in off, or add --where true."
              .formatted(range.file));
    }
    // A PartitionedFile has its start and length as its third and fourth fields. It is copied by
    // reflection, because it has more fields in Spark 4 than in Spark 3.
    Object[] fields =
        IntStream.range(0, file.productArity()).mapToObj(file::productElement).toArray();
    fields[2] = range.start;
    fields[3] = range.endExclusive - range.start;
    try {
      var narrower = (PartitionedFile) ConstructorUtils.invokeConstructor(file.getClass(), fields);
      return new Piece(piece.path, range.start, narrower, piece.partition, piece.branch);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Spark cannot copy a range of a file", failure);
    }
  }

  /** None, unless {@code rdd} only maps file scans and their unions. */
  private static List<Piece> piecesOf(JavaRDD<?> rdd) {
    List<Piece> pieces = new ArrayList<>();
    for (Partition partition : rdd.partitions()) {
      List<Integer> branch = new ArrayList<>();
      Partition leaf = partition;
      for (; leaf instanceof UnionPartition<?> union; leaf = union.parentPartition()) {
        branch.add(union.parentRddIndex());
      }
      if (leaf instanceof FilePartition files) {
        for (PartitionedFile file : files.files()) {
          pieces.add(new Piece(file.toPath(), file.start(), file, partition, branch));
        }
      } else if (leaf instanceof HadoopPartition hadoop
          && hadoop.inputSplit().value() instanceof FileSplit split) {
        pieces.add(new Piece(split.getPath(), split.getStart(), null, partition, branch));
      } else {
        return new ArrayList<>();
      }
    }
    return pieces;
  }

  private static <T> JavaRDD<T> computed(JavaRDD<T> rdd, List<List<Split>> partitions) {
    RDD<T> scan = rdd.rdd();
    // A task can only follow the dependencies that the driver has asked for.
    scan.toDebugString();
    return JavaSparkContext.fromSparkContext(rdd.context())
        .parallelize(
            partitions.stream().map(splits -> splits.toArray(Split[]::new)).toList(),
            partitions.size())
        .flatMap(splits -> List.of(splits).iterator())
        .flatMap(split -> split.compute(scan));
  }

  /**
   * Whether {@code frame} gives the same rows however its files are cut. An aggregate of a bucketed
   * table has no shuffle, and needs each bucket in one partition.
   */
  public static boolean suits(Dataset<?> frame) {
    return Seqs.stream(frame.queryExecution().analyzed().collectLeaves())
            .noneMatch(
                leaf ->
                    leaf instanceof LogicalRelation logical
                        && logical.relation() instanceof HadoopFsRelation files
                        && files.bucketSpec().isDefined())
        || InternalRows.isPlainScan(frame);
  }

  private static List<Split> pack(List<Piece> pieces, long mostBytes) {
    List<Split> splits = new ArrayList<>();
    for (int end = 0; end < pieces.size(); ) {
      Piece first = pieces.get(end);
      List<PartitionedFile> files = new ArrayList<>();
      for (long bytes = 0; end < pieces.size(); end++) {
        PartitionedFile file = pieces.get(end).file();
        if (file == null
            || !pieces.get(end).branch().equals(first.branch())
            || bytes + cost(file) > mostBytes) {
          break;
        }
        files.add(file);
        bytes += cost(file);
      }
      end += files.isEmpty() ? 1 : 0;
      splits.add(new Split(first.partition(), files.toArray(PartitionedFile[]::new)));
    }
    return splits;
  }

  private static long cost(PartitionedFile file) {
    return file.length() + OPEN_COST_BYTES;
  }

  /**
   * A range of a file. Its branch says which scan of a union reads it.
   *
   * @param file null for a split of a Hive table, which stays a partition of its own
   */
  private record Piece(
      Path path,
      long start,
      @Nullable PartitionedFile file,
      Partition partition,
      List<Integer> branch) {}

  /** Files to read in place of those of one of the scan's own partitions. */
  private static final class Split implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Partition original;
    private final PartitionedFile[] files;

    Split(Partition original, PartitionedFile[] files) {
      this.original = original;
      this.files = files;
    }

    <T> Iterator<T> compute(RDD<T> scan) {
      scala.collection.Iterator<T> elements = scan.iterator(withFiles(original), TaskContext.get());
      return Tasks.iterate(() -> elements.hasNext() ? elements.next() : null);
    }

    // Each task has deserialized a copy of its own, which it may change.
    private Partition withFiles(Partition partition) {
      if (partition instanceof UnionPartition<?> union) {
        union.parentPartition_$eq(withFiles(union.parentPartition()));
        return union;
      }
      return partition instanceof FilePartition
          ? new FilePartition(partition.index(), files)
          : partition;
    }
  }
}

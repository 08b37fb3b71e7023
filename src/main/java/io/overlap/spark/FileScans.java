package io.overlap.spark;

import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.collection.immutable.List$;

/** What the plan of a Dataset tells of the files that it reads. */
public final class FileScans {
  private FileScans() {}

  /** The folders and files that {@code frame} was told to read. */
  public static List<Path> roots(Dataset<?> frame) {
    return indexes(frame).flatMap(index -> stream(index.rootPaths())).distinct().toList();
  }

  /** The data files at or under its {@link #roots}. */
  public static List<FileStatus> files(Dataset<?> frame) {
    return indexes(frame)
        .flatMap(index -> stream(index.listFiles(List$.MODULE$.empty(), List$.MODULE$.empty())))
        .flatMap(folder -> stream(folder.files()))
        .map(file -> file.fileStatus())
        .distinct()
        .toList();
  }

  private static Stream<FileIndex> indexes(Dataset<?> frame) {
    return stream(frame.queryExecution().analyzed().collectLeaves())
        .flatMap(
            leaf ->
                leaf instanceof LogicalRelation logical
                        && logical.relation() instanceof HadoopFsRelation files
                    ? Stream.of(files.location())
                    : Stream.empty());
  }

  private static <T> Stream<T> stream(scala.collection.Iterable<T> elements) {
    Stream.Builder<T> all = Stream.builder();
    for (scala.collection.Iterator<T> rest = elements.iterator(); rest.hasNext(); ) {
      all.add(rest.next());
    }
    return all.build();
  }
}

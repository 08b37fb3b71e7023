package io.overlap.spark;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.List$;
import scala.collection.immutable.Map$;

/**
 * Gives one of Spark's file formats exactly the files that were listed. Spark's own listing would
 * take some names for globs, and pass over those that start with an underscore.
 */
public final class ListedFiles implements FileIndex {
  private final List<FileStatus> files;

  private ListedFiles(List<FileStatus> files) {
    this.files = files;
  }

  /** The rows of {@code files}, with no partition columns. */
  @SuppressWarnings("unchecked") // To Java, adding to a Scala map gives a raw one.
  public static Dataset<Row> read(
      SparkSession spark, String format, Map<String, String> options, List<FileStatus> files) {
    scala.collection.immutable.Map<String, String> settings = Map$.MODULE$.empty();
    for (Map.Entry<String, String> option : options.entrySet()) {
      settings = settings.$plus(new Tuple2<>(option.getKey(), option.getValue()));
    }
    FileFormat reader = fileFormat(spark, format);
    Option<StructType> schema = reader.inferSchema(spark, settings, scalaList(files));
    if (schema.isEmpty()) {
      throw new IllegalArgumentException("no file tells its columns");
    }
    return spark.baseRelationToDataFrame(
        new HadoopFsRelation(
            new ListedFiles(files),
            new StructType(),
            schema.get().asNullable(),
            Option.empty(),
            reader,
            settings,
            spark));
  }

  private static FileFormat fileFormat(SparkSession spark, String format) {
    try {
      Object source =
          DataSource.lookupDataSource(format, spark.sessionState().conf())
              .getConstructor()
              .newInstance();
      return source instanceof FileDataSourceV2 newer
          ? newer.fallbackFileFormat().getConstructor().newInstance()
          : (FileFormat) source;
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Spark cannot make its reader of " + format, failure);
    }
  }

  @Override
  public scala.collection.immutable.List<Path> rootPaths() {
    return scalaList(files.stream().map(FileStatus::getPath).toList());
  }

  // Spark's Seq is the first of these two types in Scala 2.12, and the second in 2.13.
  @SuppressWarnings("MissingOverride")
  public scala.collection.immutable.List<PartitionDirectory> listFiles(
      scala.collection.Seq<Expression> partitionFilters,
      scala.collection.Seq<Expression> dataFilters) {
    return all();
  }

  @SuppressWarnings("MissingOverride")
  public scala.collection.immutable.List<PartitionDirectory> listFiles(
      scala.collection.immutable.Seq<Expression> partitionFilters,
      scala.collection.immutable.Seq<Expression> dataFilters) {
    return all();
  }

  @Override
  public String[] inputFiles() {
    return files.stream().map(file -> file.getPath().toUri().toString()).toArray(String[]::new);
  }

  @Override
  public void refresh() {}

  @Override
  public long sizeInBytes() {
    return files.stream().mapToLong(FileStatus::getLen).sum();
  }

  @Override
  public StructType partitionSchema() {
    return new StructType();
  }

  private scala.collection.immutable.List<PartitionDirectory> all() {
    List<FileStatusWithMetadata> described =
        files.stream().map(file -> new FileStatusWithMetadata(file, Map$.MODULE$.empty())).toList();
    return scalaList(List.of(new PartitionDirectory(InternalRow.empty(), scalaList(described))));
  }

  private static <T> scala.collection.immutable.List<T> scalaList(List<T> elements) {
    scala.collection.immutable.List<T> list = List$.MODULE$.empty();
    for (int i = elements.size() - 1; i >= 0; i--) {
      list = list.$colon$colon(elements.get(i));
    }
    return list;
  }
}

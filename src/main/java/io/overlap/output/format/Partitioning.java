package io.overlap.output.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.monotonically_increasing_id;
import static org.apache.spark.sql.functions.when;

import io.overlap.model.UsageException;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.rows.RowText;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * Which of a result's columns are stored in its files, and which name {@code column=value} folders.
 *
 * @param fileColumns in the result's order
 * @param folderColumns from the outermost folder in
 */
public record Partitioning(List<String> fileColumns, List<String> folderColumns) {
  /** Finds {@code wanted} among the columns, in any letter case, or refuses. */
  static Partitioning of(StructType schema, List<String> wanted) {
    List<String> fileColumns = new ArrayList<>(List.of(schema.fieldNames()));
    List<String> folderColumns = new ArrayList<>();
    for (String name : wanted) {
      String found =
          fileColumns.stream()
              .filter(name.strip()::equalsIgnoreCase)
              .findFirst()
              .orElseThrow(
                  () ->
                      new UsageException(
                          "--partition-by names '%s', and the result's other columns are: %s."
                              .formatted(name, String.join(", ", fileColumns))));
      DataType type = schema.apply(found).dataType();
      if (RowText.isNested(type)) {
        throw new UsageException(
            "--partition-by names '%s', which is nested. Choose another column.".formatted(found));
      }
      fileColumns.remove(found);
      folderColumns.add(found);
    }
    if (fileColumns.isEmpty()) {
      throw new UsageException(
          "--partition-by names every column, which leaves none for the files. Name fewer.");
    }
    return new Partitioning(List.copyOf(fileColumns), List.copyOf(folderColumns));
  }

  /**
   * The rows with the folders' columns last, and each folder's rows together within a partition, so
   * that a task has one file open at a time. A folder's rows keep their order.
   */
  Dataset<Row> group(SparkSession spark, ResultRows result) {
    Dataset<Row> frame = result.toFrame(spark);
    if (folderColumns.isEmpty()) {
      return frame;
    }
    for (String name : folderColumns) {
      DataType type = result.schema().apply(name).dataType();
      // An empty value shares its folder with null, so the two must sort together.
      if (type instanceof StringType || type instanceof BinaryType) {
        frame = frame.withColumn(name, when(length(column(name)).gt(0), column(name)));
      }
    }
    String position = "_position" + result.schema().json().hashCode();
    return frame
        .withColumn(position, monotonically_increasing_id())
        .sortWithinPartitions(columns(Stream.concat(folderColumns.stream(), Stream.of(position))))
        .select(columns(Stream.concat(fileColumns.stream(), folderColumns.stream())));
  }

  /**
   * The rows {@linkplain #group grouped} by folder. With no folder columns, it returns {@code
   * result} and makes no Dataset.
   */
  ResultRows groupRows(SparkSession spark, ResultRows result) {
    if (folderColumns.isEmpty()) {
      return result;
    }
    Dataset<Row> grouped = group(spark, result);
    return new ResultRows(InternalRows.of(grouped), grouped.schema());
  }

  /** The folders of a grouped row, named as Spark and Hive name them. */
  static String folderOf(RowText row, List<String> folderColumns) {
    var path = new StringJoiner("/");
    int first = row.size() - folderColumns.size();
    IntStream.range(first, row.size())
        .forEach(
            i -> {
              int length = row.endExclusive(i) - row.start(i);
              String value = new String(row.bytes(), row.start(i), length, UTF_8);
              path.add(
                  ExternalCatalogUtils.getPartitionPathString(folderColumns.get(i - first), value));
            });
    return path.toString();
  }

  private static Column[] columns(Stream<String> names) {
    return names.map(Partitioning::column).toArray(Column[]::new);
  }

  /** The column of exactly this name, whatever dots or backticks it holds. */
  public static Column column(String name) {
    return col("`" + name.replace("`", "``") + "`");
  }
}

package io.overlap.input.table;

import io.overlap.spark.task.Tasks;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.mapred.OrcStruct;
import org.apache.orc.mapreduce.OrcMapreduceRecordReader;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.RecordReaderIterator;
import org.apache.spark.sql.execution.datasources.orc.OrcDeserializer;
import org.apache.spark.sql.execution.datasources.orc.OrcUtils;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.collection.Iterator;

/**
 * Reads some columns of ORC files row by row. Spark's reader first converts the type of every
 * column, so a union fails it even if it is not read.
 */
final class OrcRows {
  private OrcRows() {}

  /** Each row has the columns {@code read}, and then the values of its {@code partitions}. */
  static Function1<PartitionedFile, Iterator<InternalRow>> reader(
      SparkSession spark, StructType read, StructType partitions, Configuration settings) {
    boolean isCaseSensitive = spark.sessionState().conf().caseSensitiveAnalysis();
    var all =
        new StructType(
            Stream.concat(Stream.of(read.fields()), Stream.of(partitions.fields()))
                .toArray(StructField[]::new));
    return ExactTimes.forTasks(
        spark,
        settings,
        (split, own) -> {
          TypeDescription type = TypeDescription.fromString(OrcUtils.getOrcSchemaString(read));
          Reader file =
              Tasks.closeAtEnd(
                  OrcFile.createReader(
                      split.toPath(), OrcFile.readerOptions(own).maxLength(split.fileSize())));
          Reader.Options options =
              file.options()
                  .range(split.start(), split.length())
                  .schema(type)
                  .forcePositionalEvolution(false)
                  .isSchemaEvolutionCaseAware(isCaseSensitive);
          RecordReaderIterator<OrcStruct> structs =
              Tasks.closeAtEnd(
                  new RecordReaderIterator<>(
                      new OrcMapreduceRecordReader<OrcStruct>(file.rows(options), type)));
          var values = new OrcDeserializer(read, IntStream.range(0, read.length()).toArray());
          UnsafeProjection packing = UnsafeProjection.create(all);
          var row = new JoinedRow();
          return structs.map(
              struct -> packing.apply(row.apply(values.deserialize(struct), split.partitionValues())));
        });
  }
}

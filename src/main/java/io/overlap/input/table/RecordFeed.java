package io.overlap.input.table;

import io.overlap.input.BatchReader;
import io.overlap.input.ReadCounts;
import io.overlap.model.internal.Printable;
import io.overlap.spark.RowProgram;
import io.overlap.spark.Run;
import java.io.IOException;
import java.util.function.UnaryOperator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Rows from Overlap's own readers. Spark SQL is started only if a query is put on top. */
record RecordFeed(
    Run run, StructType schema, long estimatedBytes, Splitter splitter, boolean isDeterministic)
    implements Feed {
  RecordFeed(Run run, StructType schema, long estimatedBytes, Splitter splitter) {
    this(run, schema, estimatedBytes, splitter, true);
  }

  /** Makes a reader for each split. */
  interface Splitter {
    <B> JavaRDD<BatchReader<B>> readers(long splitBytes, Batcher<B> batcher);
  }

  @Override
  public Feed then(UnaryOperator<Dataset<Row>> query) {
    RowProgram program = RowProgram.of(run, schema, query);
    Splitter evaluating =
        new Splitter() {
          @Override
          public <B> JavaRDD<BatchReader<B>> readers(long splitBytes, Batcher<B> batcher) {
            return splitter.readers(splitBytes, after(program, batcher));
          }
        };
    return new RecordFeed(
        run,
        program.schema(),
        estimatedBytes,
        evaluating,
        isDeterministic && program.isDeterministic());
  }

  @Override
  public <B> JavaRDD<BatchReader<B>> readers(long splitBytes, Batcher<B> batcher) {
    return splitter.readers(splitBytes, batcher);
  }

  private static <B> Batcher<B> after(RowProgram program, Batcher<B> batcher) {
    return (records, counts) -> batcher.over(new Evaluated(records, program, counts), counts);
  }

  private record Evaluated(Records records, RowProgram program, ReadCounts counts)
      implements Records {
    @Override
    public @Nullable InternalRow next() throws IOException {
      for (InternalRow row = records.next(); row != null; row = records.next()) {
        InternalRow result = evaluate(row);
        if (result != null) {
          return result;
        }
      }
      return null;
    }

    private @Nullable InternalRow evaluate(InternalRow row) {
      try {
        return program.apply(row);
      } catch (Exception failure) {
        if (!SparkErrors.isAboutData(failure)) {
          throw failure;
        }
        counts.rows++;
        reject(
            "--where or --key-expr failed (%s). Change the expression"
                .formatted(Printable.escaped(SparkErrors.reason(failure))));
        return null;
      }
    }

    @Override
    public void reject(String problem) {
      records.reject(problem);
    }

    @Override
    public void close() throws IOException {
      records.close();
    }
  }
}

package io.overlap.input.records;

import io.overlap.input.files.BatchReader;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import io.overlap.spark.rows.RowProgram;
import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Rows that tasks can read in parallel. Their first fields are the input's row, and the key's are
 * among those or follow them.
 *
 * @param isRepeatable whether a second reading gives the same rows
 * @param hasChecksum whether its readers checksum the stored bytes, so that keys need not be hashed
 */
public record RecordScan(
    StructType schema,
    Projection projection,
    long estimatedBytes,
    boolean isRepeatable,
    boolean hasChecksum,
    Readers readers) {
  /** Gives a reader for each partition. */
  @FunctionalInterface
  public interface Readers {
    /** There are about as many as {@code splits}, and all scans of one input are cut alike. */
    JavaRDD<BatchReader<InternalRow>> apply(int splits);
  }

  /** Rows from one of Overlap's own readers. Spark SQL starts only if the projection has SQL. */
  public static RecordScan of(
      Run run, StructType stored, Projection projection, long estimatedBytes, Readers readers) {
    if (projection.sql().isEmpty()) {
      return new RecordScan(stored, projection, estimatedBytes, true, true, readers);
    }
    RowProgram program = RowProgram.of(run, stored, projection.sql().get());
    return new RecordScan(
        program.schema(),
        projection,
        estimatedBytes,
        program.isDeterministic(),
        true,
        splits -> readers.apply(splits).map(rows -> new Evaluated(rows, program)));
  }

  public StructType rowSchema() {
    return new StructType(Arrays.copyOf(schema.fields(), projection.rowWidth()));
  }

  private record Evaluated(BatchReader<InternalRow> reader, RowProgram program)
      implements BatchReader.Forwarding<InternalRow> {
    @Override
    public @Nullable InternalRow next() throws IOException {
      for (InternalRow row = reader.next(); row != null; row = reader.next()) {
        InternalRow result = evaluate(row);
        if (result == null) {
          continue;
        }
        String doubt = reader.doubt();
        if (doubt == null) {
          return result;
        }
        counts().rows++;
        reject(doubt);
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
        counts().rows++;
        reject(
            "--order-by, --where or --key-expr failed (%s). Change the expression"
                .formatted(Printable.escaped(SparkErrors.reason(failure))));
        return null;
      }
    }
  }
}

package io.overlap.output.table;

import io.overlap.model.UsageException;
import io.overlap.output.format.ResultRows;
import io.overlap.spark.PartitionSum;
import io.overlap.spark.Run;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Checks that what was staged reads back as the rows that were written. It compares their number,
 * and the sum of a 64-bit hash of each, which no order changes.
 */
final class ReadBack {
  private final Run run;
  private final StructType columns;
  private final List<String> compared;
  private final Totals written;

  private record Totals(PartitionSum rows, PartitionSum hashes) {}

  /** Only the values of the {@code compared} columns are hashed. */
  ReadBack(Run run, StructType columns, List<String> compared) {
    this.run = run;
    this.columns = columns;
    this.compared = compared;
    written = new Totals(new PartitionSum(run), new PartitionSum(run));
  }

  /**
   * Passes through the {@code rows} that are to be written, and counts and hashes them on the way.
   */
  ResultRows written(JavaRDD<InternalRow> rows) {
    return new ResultRows(measured(rows, columns, written), columns);
  }

  /**
   * Returns the number of rows, or throws.
   *
   * @param read the compared columns of the staged rows
   * @param advice sentences on what the table cannot hold, and what to do
   */
  long check(JavaRDD<InternalRow> read, String table, String advice) {
    var found = new Totals(new PartitionSum(run), new PartitionSum(run));
    var schema =
        new StructType(
            Stream.of(columns.fields())
                .filter(field -> compared.contains(field.name()))
                .toArray(StructField[]::new));
    run.step("Checking the table's rows", () -> measured(read, schema, found).count());
    long rows = written.rows.value();
    if (found.rows.value() != rows || found.hashes.value() != written.hashes.value()) {
      String difference =
          found.rows.value() == rows
              ? "other values than the result has"
              : "%d rows for the result's %d".formatted(found.rows.value(), rows);
      throw new UsageException(
          "%s would give back %s, so nothing was written. %s".formatted(table, difference, advice));
    }
    return rows;
  }

  private JavaRDD<InternalRow> measured(
      JavaRDD<InternalRow> rows, StructType schema, Totals totals) {
    var values = new PaddedRows(schema, compared);
    long seed = run.hashSeed();
    return totals.hashes.over(
        totals.rows.over(rows, row -> 1),
        row -> {
          UnsafeRow bytes = values.of(row);
          return XXH64.hashUnsafeWords(
              bytes.getBaseObject(), bytes.getBaseOffset(), bytes.getSizeInBytes(), seed);
        });
  }
}

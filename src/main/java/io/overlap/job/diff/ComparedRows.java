package io.overlap.job.diff;

import io.overlap.engine.Side;
import io.overlap.engine.rows.RowChanges;
import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.input.equality.CommonFields;
import io.overlap.input.equality.ValueRules;
import io.overlap.input.records.Rows;
import io.overlap.job.lifecycle.Job;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.model.DiffOptions;
import io.overlap.spark.rows.RowConversion;
import io.overlap.spark.task.PartitionAccumulator;
import java.io.Serializable;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.spark.api.java.JavaRDD;

/**
 * The rows of two tables in the columns that are compared, so that equal rows have equal bytes.
 *
 * @param keyColumns for each column of the key, its index among the {@code columns}, or -1
 * @param tookEmptyAsNull whether an empty string has been read and was compared as null
 */
record ComparedRows(
    CommonFields columns,
    List<Integer> keyColumns,
    Side old,
    Side next,
    BooleanSupplier tookEmptyAsNull) {
  // As Spark's rows, with their keys, tables take about this many times their size on disk.
  private static final int EXPANSION = 3;

  /** If not {@code isKeyed}, every row's key is left out. */
  static ComparedRows of(Job job, DiffOptions options, boolean isKeyed) {
    var chosen = new ComparedColumns(job, options, isKeyed);
    boolean lacksNulls =
        ValueRules.lackNulls(
            job.request().inputs(), job.sources().stream().map(Source::format).toList());
    PartitionAccumulator<Boolean> sawEmpty = job.run().newAccumulator();
    var onEmpty = (Runnable & Serializable) () -> sawEmpty.record(0, true);
    CommonFields fields =
        chosen.fields(lacksNulls, type -> lacksNulls ? type.withEmptyAsNull(onEmpty) : type);
    List<PairingKeys> keys = List.of(PairingKeys.AS_READ, PairingKeys.AS_READ);
    if (job.request().inputs().stream().allMatch(input -> input.keyExpression().isEmpty())) {
      var rules = ValueRules.normalizing(options.valueNormalization(), lacksNulls);
      keys = PairingKeys.of(job, rules);
    }
    return new ComparedRows(
        fields,
        chosen.keyColumns(),
        side(job, 0, chosen.oldRows(), fields.ofOld(), keys.get(0), isKeyed),
        side(job, 1, chosen.newRows(), fields.ofNew(), keys.get(1), isKeyed),
        () -> !sawEmpty.isZero());
  }

  /**
   * What the planner needs to know of an input, without the pass that can be needed to learn its
   * columns.
   */
  static long estimatedBytes(Source source) {
    return EXPANSION * source.estimatedRowBytes();
  }

  private static Side side(
      Job job, int input, Rows rows, RowConversion conversion, PairingKeys keys, boolean isKeyed) {
    Scan scan = job.scans().get(input);
    return job.sideOf(scan)
        .derived(
            estimatedBytes(scan.source()),
            scan.source().isRepeatable() ? Side.Rereading.COSTLY : Side.Rereading.UNSAFE,
            () -> {
              JavaRDD<RowBatch> read = scan.rows(rows);
              JavaRDD<RowBatch> keyed = keys.changesNothing() ? read : read.map(keys::apply);
              JavaRDD<RowBatch> compared = keyed.map(conversion::apply);
              return RowChanges.entries(
                  isKeyed ? compared : compared.map(ComparedRows::withoutKeys));
            });
  }

  private static RowBatch withoutKeys(RowBatch rows) {
    rows.keys().truncate(0);
    for (int i = 0; i < rows.size(); i++) {
      rows.keys().addSlice(0, 0);
    }
    return rows;
  }
}

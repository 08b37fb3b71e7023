package io.overlap.job.diff;

import io.overlap.engine.Side;
import io.overlap.engine.rows.EntrySide;
import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.input.equality.CommonFields;
import io.overlap.input.equality.ValueRules;
import io.overlap.input.records.Rows;
import io.overlap.job.lifecycle.Job;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.model.DiffOptions;
import io.overlap.spark.rows.RowConversion;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.Tasks;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * The rows of two tables in the columns that are compared, so that equal rows have equal bytes.
 *
 * @param keyColumns for each column of the key, its index among the {@code columns}, or -1
 * @param tookEmptyAsNull whether an empty string has been read and was compared as null
 */
record ComparedRows(
    CommonFields columns,
    List<Integer> keyColumns,
    EntrySide old,
    EntrySide next,
    BooleanSupplier tookEmptyAsNull) {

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
    List<PairingKeys> keys =
        Collections.nCopies(2, isKeyed ? PairingKeys.AS_READ : PairingKeys.NONE);
    if (job.request().inputs().stream().allMatch(input -> input.keyExpression().isEmpty())) {
      var rules = ValueRules.normalizing(options.valueNormalization(), lacksNulls);
      keys = PairingKeys.of(job, rules);
    }
    return new ComparedRows(
        fields,
        chosen.keyColumns(),
        side(job, 0, chosen.oldRows(), fields.ofOld(), keys.get(0)),
        side(job, 1, chosen.newRows(), fields.ofNew(), keys.get(1)),
        () -> !sawEmpty.isZero());
  }

  /** For a plan of an input whose columns are not known, as learning them would take a pass. */
  static EntrySide unread(Job job, int input) {
    Source source = job.sources().get(input);
    JavaSparkContext spark = job.run().spark();
    return new EntrySide(
        derived(job, input, source.estimatedRowBytes(), spark::emptyRDD), spark::emptyRDD);
  }

  private static EntrySide side(
      Job job, int input, Rows rows, RowConversion conversion, PairingKeys keys) {
    Scan scan = job.scans().get(input);
    Supplier<JavaRDD<KeyBatch>> entries =
        () ->
            scan.compactRows(rows, conversion)
                .mapPartitions(batches -> Tasks.map(batches, keys.newSpeller()));
    Side side = derived(job, input, rows.scan().estimatedBytes(), entries);
    return new EntrySide(
        side.isRepeatable()
            ? side.withSample(() -> scan.compactRowsToSample(rows, conversion).map(RowBatch::rows))
            : side,
        () -> scan.compactReaders(rows, conversion).map(picker -> picker.map(keys.newSpeller())));
  }

  private static Side derived(
      Job job, int input, long rowBytes, Supplier<JavaRDD<KeyBatch>> entries) {
    Source source = job.sources().get(input);
    return job.sideOf(job.scans().get(input))
        .derived(
            rowBytes + source.estimatedBytes(),
            source.isRepeatable() ? Side.Rereading.COSTLY : Side.Rereading.UNSAFE,
            entries);
  }
}

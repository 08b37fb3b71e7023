package io.overlap.job.compare;

import static io.overlap.job.compare.InputNames.REGION_COLUMN;

import io.overlap.engine.Result;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.sets.OutputDestination;
import io.overlap.model.Output;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.KeySchema;
import io.overlap.output.format.OutputLayout;
import io.overlap.output.format.ResultRows;
import io.overlap.spark.rows.KeyDecoder;
import io.overlap.spark.rows.KeyTypes;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Writes a comparison's keys as one table, partitioned by region. */
final class RegionFolders {
  private final Job job;
  private final Output output;
  private final StructType schema;
  private final OutputLayout layout;
  private final OutputDestination destination;

  /** Refuses at once a place or a form that cannot be written. */
  RegionFolders(Job job, Output output) throws IOException {
    this.job = job;
    this.output = output.withPartitionColumns(List.of(REGION_COLUMN));
    schema =
        ResultRows.freeing(REGION_COLUMN, "key_", KeyTypes.sparkSchema(job.key()))
            .add(REGION_COLUMN, DataTypes.StringType);
    layout = OutputLayout.of(this.output, schema);
    destination = OutputDestination.claim(job, this.output);
  }

  /** Refuses what needs no look at the inputs. */
  static void checkTakesFolders(Output output) {
    if (output.location().isEmpty() || output.isOneFile() || !output.partitionColumns().isEmpty()) {
      throw new UsageException(
          "compare writes a folder for each region, so -o must name a folder. End it in a slash.");
    }
    if (output.format().filter(Formats::isBitmap).isPresent()) {
      throw new UsageException(
          "A Roaring file holds one set. Write a region with intersect or subtract, or choose"
              + " another --output-format.");
    }
  }

  /** Reduces the shuffled keys once more, this time to write them. */
  void stage(Result result, InputNames names) {
    KeySchema key = job.key();
    var regions = new HashMap<Integer, InternalRow>();
    ResultRows.Decoder decoder =
        (keys, i) ->
            new JoinedRow(
                KeyDecoder.row(key, keys.bytes(), keys.offset(i), keys.length(i)),
                regions.computeIfAbsent(keys.state(i), state -> row(names.label(state))));
    job.run()
        .step(
            "Writing the regions",
            () ->
                destination.stage(
                    result,
                    part -> {
                      Result ordered = output.isSorted() ? job.sortBy(key).sort(part) : part;
                      return destination.stageRows(
                          ResultRows.of(ordered.keys(), schema, decoder), layout);
                    }));
  }

  private static InternalRow row(String label) {
    return new GenericInternalRow(new Object[] {UTF8String.fromString(label)});
  }
}

package io.overlap.input.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.files.BatchReader;
import io.overlap.input.files.Splits;
import io.overlap.input.records.RecordScan;
import io.overlap.spark.Run;
import io.overlap.spark.task.Tasks;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.InternalRow;

/** Looks at the first values of a column of bytes. */
final class BinarySample {
  private static final int ROWS = 200;
  private static final int BYTES = 64;

  private BinarySample() {}

  /** Digests and other raw bytes are hardly ever printable UTF-8. {@code scan} has one column. */
  static boolean looksLikeText(Run run, RecordScan scan) {
    List<String> sample =
        run.step(
            "Looking at a binary key",
            () -> scan.readers().apply(Splits.FEW).flatMap(BinarySample::starts).take(ROWS));
    // The last character may have been cut.
    Predicate<String> isText = Pattern.compile("[^\\p{Cc}\\uFFFD]+\\uFFFD?").asMatchPredicate();
    return 2 * sample.stream().filter(isText).count() > sample.size();
  }

  private static Iterator<String> starts(BatchReader<InternalRow> reader) {
    BatchReader<InternalRow> rows = Tasks.closeAtEnd(reader);
    return Tasks.iterate(
        () -> {
          for (InternalRow row = rows.next(); row != null; row = rows.next()) {
            byte[] value = row.isNullAt(0) ? new byte[0] : row.getBinary(0);
            if (value.length > 0) {
              return new String(value, 0, Math.min(BYTES, value.length), UTF_8);
            }
          }
          return null;
        });
  }
}

package io.overlap.input;

import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.ValueBatch;
import io.overlap.kernel.ValueChunk;
import io.overlap.model.OverlapException;
import io.overlap.spark.Ledger;
import io.overlap.spark.Run;
import io.overlap.spark.Tasks;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;

/**
 * Passes over one source. Each split is counted once however often it is read, and a split that
 * reads differently the second time fails the job.
 */
public final class Scan {
  private final Source source;
  private final long splitBytes;
  private final Ledger<ReadCounts> ledger;

  public Scan(Run run, Source source, long splitBytes) {
    this.source = source;
    this.splitBytes = splitBytes;
    ledger = run.newLedger();
  }

  public Source source() {
    return source;
  }

  public long splitBytes() {
    return splitBytes;
  }

  /** A task may stop early, as for a sample; only splits that are read to their end are counted. */
  public JavaRDD<KeyBatch> keys() {
    return read(source.keyReaders(splitBytes));
  }

  public JavaRDD<ValueBatch> values() {
    return read(source.valueReaders(splitBytes));
  }

  /** The values, as bits where the source stores them so. */
  public JavaRDD<ValueChunk> chunks() {
    return source
        .chunkReaders(splitBytes)
        .map(this::read)
        .orElseGet(() -> values().map(ValueChunk::of));
  }

  /** The batches of {@code readers}, which the source made for {@link #splitBytes}. */
  public <B> JavaRDD<B> read(JavaRDD<BatchReader<B>> readers) {
    Ledger<ReadCounts> counts = ledger;
    return readers.mapPartitionsWithIndex(
        (split, one) -> drain(Tasks.closeAtEnd(one.next()), split, counts), false);
  }

  /** The totals of the splits that were read so far. */
  public ReadCounts counts() {
    var total = new ReadCounts();
    ledger.value().forEach(total::add);
    return total;
  }

  /** Throws if two readings of a split differed, which makes any answer suspect. */
  public void checkUnchanged() {
    if (ledger.hasChanged()) {
      throw changed(source.name());
    }
  }

  public static OverlapException changed(String name) {
    return new OverlapException(
        name + " changed while it was being read. Run again once nothing is writing to it.");
  }

  private static <B> Iterator<B> drain(
      BatchReader<B> reader, int split, Ledger<ReadCounts> ledger) {
    return Tasks.iterate(
        () -> {
          B batch = reader.next();
          if (batch == null) {
            ledger.record(split, reader.counts());
            reader.close();
          }
          return batch;
        });
  }
}

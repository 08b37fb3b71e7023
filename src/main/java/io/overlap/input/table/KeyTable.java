package io.overlap.input.table;

import io.overlap.input.BatchReader;
import io.overlap.input.Origin;
import io.overlap.input.ReadCounts;
import io.overlap.input.Source;
import io.overlap.kernel.ValueBatch;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.KeyTypes;
import java.io.IOException;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Files of bare keys, as a table with the one column {@code key}. */
record KeyTable(Origin origin, Source bareKeys) implements Table, RecordFeed.Splitter {
  @Override
  public StructType columns() {
    return KeyTypes.sparkSchema(isText() ? KeySchema.TEXT : KeySchema.INTEGER);
  }

  @Override
  public boolean hasColumnNames() {
    return false;
  }

  @Override
  public List<String> notes() {
    return bareKeys.notes();
  }

  @Override
  public Reading keys(Query query) {
    return query.hasSql() ? query.keys(feed()) : rows(query);
  }

  @Override
  public Reading rows(Query query) {
    return query.rows(feed());
  }

  @Override
  public <B> JavaRDD<BatchReader<B>> readers(long splitBytes, Feed.Batcher<B> batcher) {
    if (isText()) {
      return LineRecords.readers(origin, splitBytes, piece -> new TextRows(), batcher);
    }
    return bareKeys
        .valueReaders(splitBytes)
        .map(
            values -> {
              var counts = new ReadCounts();
              return batcher.over(new ValueRows(values, counts), counts);
            });
  }

  private Feed feed() {
    return new RecordFeed(origin.run(), columns(), bareKeys.estimatedBytes(), this);
  }

  private boolean isText() {
    return origin.format().equals(Formats.TEXT);
  }

  private static final class TextRows implements LineRecords.Parser {
    private final GenericInternalRow row = new GenericInternalRow(1);

    @Override
    public InternalRow parse(byte[] bytes, int offset, int length) {
      row.update(0, UTF8String.fromBytes(bytes, offset, length));
      return row;
    }
  }

  private static final class ValueRows implements Records {
    private final BatchReader<ValueBatch> reader;
    private final ReadCounts counts;
    private final GenericInternalRow row = new GenericInternalRow(1);
    private @Nullable ValueBatch batch = new ValueBatch();
    private int index;

    ValueRows(BatchReader<ValueBatch> reader, ReadCounts counts) {
      this.reader = reader;
      this.counts = counts;
    }

    @Override
    public @Nullable InternalRow next() throws IOException {
      while (batch != null && index == batch.size()) {
        batch = reader.next();
        index = 0;
      }
      if (batch == null) {
        counts.fingerprint = reader.counts().fingerprint;
        return null;
      }
      row.setLong(0, batch.values()[index++]);
      return row;
    }

    @Override
    public void reject(String problem) {
      throw new UsageException("At the value \"%d\": %s.".formatted(row.getLong(0), problem));
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }
}

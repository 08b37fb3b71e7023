package io.overlap.input.table;

import io.overlap.input.BatchReader;
import io.overlap.input.ReadCounts;
import io.overlap.spark.Run;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.StructType;

/** Stands in for an input that holds nothing at all. All its columns are the key. */
record VoidTable(Run run, StructType columns) implements Table, RecordFeed.Splitter {
  @Override
  public boolean hasColumnNames() {
    return !Arrays.asList(columns.fieldNames()).equals(List.of(Query.KEY));
  }

  @Override
  public Reading keys(Query query) {
    return rows(query);
  }

  @Override
  public Reading rows(Query query) {
    int width = columns.length();
    return new Reading(
        new RecordFeed(run, columns, 0, this), width, IntStream.range(0, width).boxed().toList());
  }

  @Override
  public <B> JavaRDD<BatchReader<B>> readers(long splitBytes, Feed.Batcher<B> batcher) {
    return run.spark()
        .parallelize(List.of(0), 1)
        .map(split -> batcher.over(Records.NONE, new ReadCounts()));
  }
}

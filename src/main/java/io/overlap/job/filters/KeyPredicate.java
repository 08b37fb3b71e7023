package io.overlap.job.filters;

import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.udf;

import io.overlap.engine.bloom.BroadcastFilter;
import io.overlap.engine.bloom.FilterRoom;
import io.overlap.job.lifecycle.HadoopFilter;
import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import io.overlap.model.internal.KeySchema;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.LazySession;
import io.overlap.spark.Run;
import io.overlap.spark.rows.KeyTypes;
import io.overlap.spark.storage.Storage;
import io.overlap.store.IntegerSet;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/** Membership in a broadcast filter or bitmap, as a Spark SQL function of a key's columns. */
public final class KeyPredicate implements AutoCloseable {
  private final Run run;
  private final Members members;

  private KeyPredicate(Run run, Members members) {
    this.run = run;
    this.members = members;
  }

  public static KeyPredicate ofFilter(LazySession engine, String location) {
    var run = new Run(engine.session());
    try {
      HadoopFilter stored = HadoopFilter.open(run.storage(), location);
      if (!(stored.forProbing(run) instanceof BroadcastFilter filter)) {
        throw tooLarge(run, stored.name(), stored.header().shape().bytes());
      }
      return new KeyPredicate(run, Members.ofFilter(stored.keyForm(), filter::newProbe));
    } catch (RuntimeException failure) {
      throw abandon(run, location, failure);
    }
  }

  public static KeyPredicate ofBitmap(LazySession engine, String location, RoaringFormat format) {
    var run = new Run(engine.session());
    try {
      Path path = run.storage().resolve(location);
      var saved = new SavedBitmap(Storage.display(path), read(run, path), format);
      saved.values();
      Broadcast<SavedBitmap> bitmap = run.broadcast(saved);
      return new KeyPredicate(run, Members.ofBitmap(() -> bitmap.value().values()));
    } catch (IOException | RuntimeException failure) {
      throw abandon(run, location, failure);
    }
  }

  public Column test(Column... key) {
    members.checkColumns(key.length);
    return udf(new Function(members), DataTypes.BooleanType)
        .asNonNullable()
        .withName("overlap_matches")
        .apply(struct(key));
  }

  @Override
  public void close() {
    run.close();
  }

  private static byte[] read(Run run, Path path) throws IOException {
    FileSystem fileSystem = run.storage().fileSystem(path);
    long bytes = fileSystem.getFileStatus(path).getLen();
    if (bytes > Math.min(Members.MAX_BITMAP_BYTES, FilterRoom.of(run).broadcastBytes())) {
      throw tooLarge(run, Storage.display(path), bytes);
    }
    try (InputStream in = fileSystem.open(path)) {
      return in.readAllBytes();
    }
  }

  private static UsageException tooLarge(Run run, String name, long bytes) {
    return new UsageException(
        ("%s takes %s, and there is room to broadcast %s. Query it as an operation, whose rows()"
                + " take any size, or give the driver and the executors more memory.")
            .formatted(
                name,
                Sizes.format(bytes),
                Sizes.format(
                    Math.min(Members.MAX_BITMAP_BYTES, FilterRoom.of(run).broadcastBytes()))));
  }

  private static RuntimeException abandon(Run run, String location, Exception failure) {
    run.close();
    return failure instanceof RuntimeException unchecked
            && !(failure instanceof UncheckedIOException)
        ? unchecked
        : Members.unreadable(location, failure);
  }

  /** Travels as the file's bytes, whichever Roaring library Spark's serializers know. */
  private static final class SavedBitmap implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final byte[] bytes;
    private final RoaringFormat format;
    private transient @Nullable IntegerSet values;

    SavedBitmap(String name, byte[] bytes, RoaringFormat format) {
      this.name = name;
      this.bytes = bytes;
      this.format = format;
    }

    synchronized IntegerSet values() {
      if (values == null) {
        values = IntegerSet.fromBytes(name, bytes, format);
      }
      return values;
    }
  }

  /** Each task has its own copy, but the driver's serves any thread that plans a query. */
  private static final class Function implements UDF1<Row, Boolean> {
    private static final long serialVersionUID = 1L;

    private final Members members;
    private transient @Nullable Function1<Object, Object> toInternal;
    private transient @Nullable RowTest test;

    Function(Members members) {
      this.members = members;
    }

    @Override
    public synchronized Boolean call(Row struct) {
      // A user-defined function learns the types of its columns from its first row.
      if (toInternal == null || test == null) {
        var columns =
            Stream.of(struct.schema().fields()).map(each -> KeyTypes.column(each.name(), each));
        test = new RowTest(members, KeySchema.of(columns.toList()), 0);
        toInternal = CatalystTypeConverters.createToCatalystConverter(struct.schema());
      }
      return Boolean.TRUE.equals(test.apply((InternalRow) toInternal.apply(struct)));
    }
  }
}

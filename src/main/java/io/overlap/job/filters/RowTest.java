package io.overlap.job.filters;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.rows.KeyEncoder;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Tests whether the key in a function's arguments is a member, on one thread. */
public final class RowTest {
  private static final UTF8String SPACE = UTF8String.fromString(" ");

  private final KeyBuffer key = new KeyBuffer();
  private final Members members;
  private final Predicate<KeyBuffer> test;
  private final KeyEncoder asGiven;
  private final KeyEncoder unpadded;
  private final int[] ordinals;
  private final int[] strings;

  /** The key is the arguments from the index {@code firstColumn} on. */
  public RowTest(Members members, KeySchema columns, int firstColumn) {
    members.checkColumns(columns.size());
    // While a task holds this, the executor's cache keeps the file loaded.
    this.members = members;
    test = members.newTest();
    ordinals = IntStream.range(firstColumn, firstColumn + columns.size()).toArray();
    strings =
        IntStream.of(ordinals).filter(at -> isString(columns.column(at - firstColumn))).toArray();
    var asChars =
        columns.columns().stream()
            .map(each -> isString(each) ? KeyColumn.of(each.name(), KeyColumn.Type.CHAR) : each);
    asGiven = new KeyEncoder(columns, ordinals, this.members.form().normalize());
    unpadded = new KeyEncoder(KeySchema.of(asChars.toList()), ordinals, members.form().normalize());
  }

  /** Whether the key is a member; null if every column of the key is null. */
  public @Nullable Boolean apply(InternalRow arguments) {
    // Spark passes a CHAR column as a padded string, and saved keys of such columns have no
    // padding.
    if (isMember(asGiven, arguments) || (mayBePadded(arguments) && isMember(unpadded, arguments))) {
      return true;
    }
    for (int at : ordinals) {
      if (!arguments.isNullAt(at)) {
        return false;
      }
    }
    return null;
  }

  private boolean isMember(KeyEncoder encoder, InternalRow arguments) {
    key.truncate(0);
    encoder.append(arguments, key);
    return key.length() > 0 && test.test(key);
  }

  private boolean mayBePadded(InternalRow arguments) {
    for (int at : strings) {
      if (!arguments.isNullAt(at) && arguments.getUTF8String(at).endsWith(SPACE)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isString(KeyColumn column) {
    return column.type() == KeyColumn.Type.STRING;
  }
}

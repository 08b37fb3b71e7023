package io.overlap.generator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.records.KeySource;
import io.overlap.spark.Run;
import java.io.Serializable;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/** A sequence of generated keys, any range of which can be made alone. */
public final class Rows implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final Keys keys;
  private final RowOrder order;
  private final Values values;

  Rows(String name, Keys keys, RowOrder order, Values values) {
    this.name = name;
    this.keys = keys;
    this.order = order;
    this.values = values;
  }

  public String name() {
    return name;
  }

  public long count() {
    return order.rows();
  }

  /** These rows as an input that no file holds. */
  public KeySource source(Run run) {
    return new GeneratedSource(run, this);
  }

  /** The integer in one row, or the number that its text is spelled from. For spot checks. */
  public long value(long row) {
    long[] value = new long[1];
    new Cursor(Objects.checkIndex(row, count()), row + 1).read(value);
    return value[0];
  }

  /** The key in one row. For spot checks. */
  public String key(long row) {
    byte[] bytes = new byte[Spelling.ROOM_BYTES];
    return new String(bytes, 0, spelling().write(value(row), bytes, 0), UTF_8);
  }

  /** Reads one of {@code parts} consecutive ranges, which differ in length by a row at most. */
  public Cursor part(int part, int parts) {
    Objects.checkIndex(part, parts);
    return new Cursor(firstRow(part, parts), firstRow(part + 1, parts));
  }

  /** How this sequence's values are written as keys. */
  public Spelling spelling() {
    return Spelling.of(keys);
  }

  Keys keys() {
    return keys;
  }

  /** A partition for each part, which holds its cursor. */
  JavaRDD<Cursor> cursors(Run run, int parts) {
    return run.spark()
        .parallelize(IntStream.range(0, parts).boxed().toList(), parts)
        .map(part -> part(part, parts));
  }

  /** How many parts it takes for each to be about {@code textBytes} as text, or less. */
  int partsOf(long textBytes) {
    return Math.toIntExact(Math.max(0, estimatedTextBytes() - 1) / textBytes + 1);
  }

  /** About how many bytes these rows take as lines of text, judged by the first thousand. */
  long estimatedTextBytes() {
    long[] sample = new long[1000];
    int sampled = part(0, 1).read(sample);
    byte[] key = new byte[Spelling.ROOM_BYTES];
    Spelling spelling = spelling();
    long bytes = 0;
    for (int i = 0; i < sampled; i++) {
      bytes += spelling.write(sample[i], key, 0) + 1;
    }
    return count() * bytes / Math.max(1, sampled);
  }

  private long firstRow(int part, int parts) {
    return count() / parts * part + Math.min(part, count() % parts);
  }

  /** A place in a range of rows. */
  public final class Cursor {
    private final long endRow;
    private final long[] scratch = new long[RowOrder.TILE_ROWS];
    private final long[] tileIds = new long[RowOrder.TILE_ROWS];
    private long tile = -1;
    private long row;

    private Cursor(long firstRow, long endRow) {
      this.endRow = endRow;
      row = firstRow;
    }

    /** The next row to be read. */
    public long row() {
      return row;
    }

    /** Fills {@code into} with the next rows' values, and returns their number: 0 at the end. */
    public int read(long[] into) {
      int count = (int) Math.min(into.length, endRow - row);
      for (int done = 0; done < count; ) {
        if (tile != row / RowOrder.TILE_ROWS) {
          tile = row / RowOrder.TILE_ROWS;
          order.fill(tile, scratch, tileIds);
        }
        int place = (int) (row % RowOrder.TILE_ROWS);
        int length = Math.min(count - done, RowOrder.TILE_ROWS - place);
        System.arraycopy(tileIds, place, into, done, length);
        done += length;
        row += length;
      }
      values.replace(into, count);
      return count;
    }
  }
}

package io.overlap.output.format;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.spark.Run;
import io.overlap.spark.rows.RowText;
import io.overlap.spark.task.Tasks;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns rows into the chunks of a {@link LineFormat}. */
public final class RowLines {
  private static final int CHUNK_BYTES = 64 << 10;

  private RowLines() {}

  public static EncodedResult encode(
      Run run, ResultRows result, Partitioning partitioning, LineFormat format) {
    List<String> names = partitioning.fileColumns();
    List<String> folders = partitioning.folderColumns();
    JavaRDD<InternalRow> rows =
        folders.isEmpty() ? result.rows() : PartFiles.asParts(run, result.rows());
    ResultRows grouped =
        partitioning.groupRows(run.session(), new ResultRows(rows, result.schema()));
    StructType schema = grouped.schema();
    JavaRDD<Chunk> chunks =
        grouped
            .rows()
            .mapPartitions(
                all ->
                    Tasks.iterate(
                        new Chunking(all, new RowText(schema), format.writer(names), folders)));
    return new EncodedResult(chunks, format.header(names), format.suffix(), !folders.isEmpty());
  }

  private static final class Chunking implements Tasks.Producer<Chunk> {
    private final Iterator<InternalRow> rows;
    private final RowText cells;
    private final LineFormat.Writer writer;
    private final List<String> folderColumns;
    private final KeyBuffer lines = new KeyBuffer();
    // The folder of the row that was read into the cells and is not yet written.
    private @Nullable String waiting;

    Chunking(
        Iterator<InternalRow> rows,
        RowText cells,
        LineFormat.Writer writer,
        List<String> folderColumns) {
      this.rows = rows;
      this.cells = cells;
      this.writer = writer;
      this.folderColumns = folderColumns;
      readRow();
    }

    @Override
    public @Nullable Chunk next() {
      String folder = waiting;
      if (folder == null) {
        return null;
      }
      lines.truncate(0);
      long records = 0;
      for (; folder.equals(waiting) && lines.length() < CHUNK_BYTES; records++) {
        writer.append(cells, lines);
        readRow();
      }
      return new Chunk(records, lines.toByteArray(), folder);
    }

    private void readRow() {
      waiting = null;
      if (rows.hasNext()) {
        cells.read(rows.next());
        waiting = folderColumns.isEmpty() ? "" : Partitioning.folderOf(cells, folderColumns);
      }
    }
  }
}

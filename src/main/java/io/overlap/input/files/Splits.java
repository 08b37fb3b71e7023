package io.overlap.input.files;

import io.overlap.kernel.keys.KeyArena;
import io.overlap.model.Compression;
import io.overlap.model.OverlapException;
import io.overlap.spark.Run;
import io.overlap.spark.rows.ColumnRows;
import io.overlap.spark.rows.LocatedPartitions;
import io.overlap.spark.rows.PathOrder;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Cuts the files of one input, taken end to end, into splits of about one size, a task each. */
public final class Splits {
  /**
   * So few splits cost a shuffle little. Up to this number a table is cut by its stored size, which
   * says how long it takes to read, even if its keys alone would call for fewer.
   */
  public static final int FEW = 256;

  // Opening a file takes about as long as reading this much of one.
  private static final long OPEN_COST_BYTES = 16 << 10;
  private static final int ASSUMED_COMPRESSION_RATIO = 4;
  // A cut this near to either end of a file, as a share of a split, moves to that end.
  private static final double LEAST_PIECE_SHARE = 1.0 / 16;

  private final Run run;
  private final List<FileStatus> files;
  private final Edges edges;
  private final Map<Integer, JavaRDD<FilePiece[]>> byCount = new HashMap<>();

  public Splits(Run run, List<FileStatus> files, Cut cut) {
    this(run, files, cut == Cut.NEVER ? Splits::nearestEnd : (file, offset) -> offset);
  }

  public Splits(Run run, List<FileStatus> files, Edges edges) {
    this.run = run;
    this.files = files;
    this.edges = edges;
  }

  /** The places at which an uncompressed file can be cut, which include both its ends. */
  @FunctionalInterface
  public interface Edges {
    long nearest(FileStatus file, long offset);
  }

  /** Opens a piece inside a task. Its reader adds to {@code counts}, which the split shares. */
  @FunctionalInterface
  public interface PieceOpener<B> extends Serializable {
    BatchReader<B> open(FilePiece piece, ReadCounts counts) throws IOException;
  }

  /** Whether a format's records can be found from the middle of an uncompressed file. */
  public enum Cut {
    ANYWHERE,
    NEVER
  }

  /** A split was cut inside a record, where one was guessed to start. The job starts over. */
  public static final class Miscut extends OverlapException {
    private static final long serialVersionUID = 1L;

    public Miscut(String input) {
      super(
          "The start of a split of %s was guessed wrongly. A running job starts over without guessing."
              .formatted(input));
    }
  }

  /** A reader for each split of the {@link #plan}, which prefers the hosts that store it. */
  public <B> JavaRDD<BatchReader<B>> readers(int count, PieceOpener<B> opener) {
    Storage storage = run.storage();
    return byCount
        .computeIfAbsent(count, this::located)
        .map(pieces -> new SplitReader<>(storage, pieces, opener));
  }

  /**
   * The pieces of each split, in the order of the files. There are {@code count} splits, or fewer
   * where files cannot be cut, as compressed ones cannot; at least one.
   */
  public List<FilePiece[]> plan(int count) {
    long bytes = estimatedBytes(files);
    long openCost = Math.min(OPEN_COST_BYTES, bytes / count / 4);
    double splitCost = (double) (bytes + openCost * files.size()) / count;
    List<FilePiece[]> splits = new ArrayList<>();
    List<FilePiece> open = new ArrayList<>();
    long passedCost = 0;
    int nextCut = 1;
    for (FileStatus file : files) {
      long length = file.getLen();
      long cost = length * expansion(file) + openCost;
      long start = 0;
      for (; nextCut < count && nextCut * splitCost < passedCost + cost; nextCut++) {
        double share = (nextCut * splitCost - passedCost) / cost;
        boolean isNearEnd = Math.min(share, 1 - share) * cost < splitCost * LEAST_PIECE_SHARE;
        long wanted = Math.round(share * length);
        long end =
            isCompressed(file) || isNearEnd
                ? nearestEnd(file, wanted)
                : edges.nearest(file, wanted);
        if (end > start) {
          open.add(new FilePiece(file, start, end));
          start = end;
        }
        if (!open.isEmpty()) {
          splits.add(open.toArray(FilePiece[]::new));
          open.clear();
        }
      }
      if (start < length || length == 0) {
        open.add(new FilePiece(file, start, length));
      }
      passedCost += cost;
    }
    if (!open.isEmpty() || splits.isEmpty()) {
      splits.add(open.toArray(FilePiece[]::new));
    }
    return splits;
  }

  /** {@code scan}, which is Spark's own of these files, in the splits of the {@link #plan}. */
  public <T> JavaRDD<T> recut(JavaRDD<T> scan, int count) {
    List<FilePiece[]> splits = plan(count);
    List<List<PathOrder.Range>> ranges =
        splits.stream()
            .map(
                pieces ->
                    Stream.of(pieces)
                        .map(
                            one -> new PathOrder.Range(one.path(), one.start(), one.endExclusive()))
                        .toList())
            .toList();
    return located(PathOrder.over(scan, ranges), splits);
  }

  private JavaRDD<FilePiece[]> located(int count) {
    List<FilePiece[]> splits = plan(count);
    return located(run.spark().parallelize(splits, splits.size()), splits);
  }

  private <T> JavaRDD<T> located(JavaRDD<T> rdd, List<FilePiece[]> splits) {
    return LocatedPartitions.of(rdd, SplitHosts.of(run.storage(), splits));
  }

  private static long nearestEnd(FileStatus file, long offset) {
    return 2 * offset < file.getLen() ? 0 : file.getLen();
  }

  /** Runs a Spark job that asks the store about each file, and fails if one is not as listed. */
  public static void checkUnchanged(Run run, List<FileStatus> files) {
    Storage storage = run.storage();
    run.step(
        "Checking that the files are unchanged",
        () ->
            wholeFiles(run, files)
                .map(
                    file -> {
                      file.checkUnchanged(storage);
                      return 0;
                    })
                .count());
  }

  /** Each file as one piece, in their order, for work on it that takes little time. */
  public static JavaRDD<FilePiece> wholeFiles(Run run, List<FileStatus> files) {
    List<FilePiece> pieces =
        files.stream().map(file -> new FilePiece(file, 0, file.getLen())).toList();
    return run.spark().parallelize(pieces, Math.min(files.size(), run.capacity().leastTasks()));
  }

  /** About how many bytes {@code files} hold once decompressed. */
  public static long estimatedBytes(List<FileStatus> files) {
    return files.stream().mapToLong(file -> file.getLen() * expansion(file)).sum();
  }

  public static boolean isCompressed(FileStatus file) {
    return Compression.of(file.getPath().getName()) != Compression.NONE;
  }

  private static int expansion(FileStatus file) {
    return isCompressed(file) ? ASSUMED_COMPRESSION_RATIO : 1;
  }

  /** Reads a split's pieces in turn, and names the file in any failure. */
  private static final class SplitReader<B> implements BatchReader<B> {
    private final Storage storage;
    private final FilePiece[] pieces;
    private final PieceOpener<B> opener;
    private final ReadCounts counts = new ReadCounts();
    private int index;
    private @Nullable BatchReader<B> current;

    SplitReader(Storage storage, FilePiece[] pieces, PieceOpener<B> opener) {
      this.storage = storage;
      this.pieces = pieces;
      this.opener = opener;
    }

    @Override
    public @Nullable B next() {
      for (; index < pieces.length; index++) {
        FilePiece piece = pieces[index];
        try {
          if (current == null) {
            current = opener.open(piece, counts);
          }
          B batch = current.next();
          if (batch != null) {
            return batch;
          }
          close();
          piece.checkUnchanged(storage);
        } catch (IOException failure) {
          throw piece.unreadable(failure);
        }
      }
      return null;
    }

    @Override
    public @Nullable String doubt() {
      return current == null ? null : current.doubt();
    }

    @Override
    public void takeKeys(int field, int maxBytes, KeyArena keys) throws IOException {
      if (current != null) {
        current.takeKeys(field, maxBytes, keys);
      }
    }

    @Override
    public @Nullable ColumnRows lendRows(int field, int maxBytes) {
      try {
        return current == null ? null : current.lendRows(field, maxBytes);
      } catch (IOException failure) {
        throw pieces[index].unreadable(failure);
      }
    }

    @Override
    public void reject(String problem) {
      Objects.requireNonNull(current).reject(problem);
    }

    @Override
    public ReadCounts counts() {
      return counts;
    }

    @Override
    public void close() throws IOException {
      if (current != null) {
        current.close();
        current = null;
      }
    }
  }
}

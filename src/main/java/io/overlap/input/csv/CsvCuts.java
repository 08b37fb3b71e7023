package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.files.FilePiece;
import io.overlap.input.files.Splits;
import io.overlap.input.text.PieceStream;
import io.overlap.model.BadRecords;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Quoting;
import io.overlap.spark.Run;
import io.overlap.spark.task.Tasks;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/**
 * Moves the cuts between the pieces of a CSV file to the starts of records. That takes the state of
 * the {@link CsvDialect} at each cut, and no stretch of a file shows whether it lies inside quotes.
 *
 * <p>The state is {@link #guessed} from the bytes just before the cut, alike by the tasks on both
 * sides of it. A piece that starts at a record confirms the next one's start by ending with a whole
 * record, and throws {@link Splits.Miscut} if it does not. The first piece needs no guess, so all
 * were right once all have been read. Until then a task may give wrong records, or fail on them.
 *
 * <p>A {@link #survey} needs no confirming. It works out, for each piece in parallel, what it does
 * to each state. Chaining those gives the true state at each cut. Mostly the end of a piece leads
 * to one state from all, and only that is read.
 */
final class CsvCuts implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int BUFFER_BYTES = 128 << 10;

  private final CsvLayout layout;
  // Null if they are guessed.
  private final @Nullable Broadcast<Map<String, Integer>> states;

  private CsvCuts(CsvLayout layout, @Nullable Broadcast<Map<String, Integer>> states) {
    this.layout = layout;
    this.states = states;
  }

  /**
   * A file can be cut anywhere if quotes, separators and line ends can be found without decoding
   * it, and otherwise nowhere.
   */
  static Splits.Cut cut(String encoding) {
    if (PieceStream.isUnconverted(encoding)) {
      return Splits.Cut.ANYWHERE;
    }
    Charset charset = Charset.forName(encoding);
    String ascii =
        IntStream.range(0, 0x80).mapToObj(Character::toString).collect(Collectors.joining());
    boolean extendsAscii =
        charset.canEncode()
            && charset.newEncoder().maxBytesPerChar() == 1
            && new String(ascii.getBytes(UTF_8), charset).equals(ascii);
    return extendsAscii ? Splits.Cut.ANYWHERE : Splits.Cut.NEVER;
  }

  static CsvCuts guessed(CsvLayout layout) {
    return new CsvCuts(layout, null);
  }

  /** Runs a Spark job if any file is cut and may hold quotes or escapes. */
  static CsvCuts survey(Run run, CsvLayout layout, List<FilePiece[]> splits) {
    List<FilePiece> pieces = beforeCuts(layout, splits);
    List<Integer> transitions = ofEach(run, layout, pieces, piece -> transitions(layout, piece));
    Map<String, Integer> states = new HashMap<>();
    int state = CsvDialect.CELL_START;
    for (int i = 0; i < pieces.size(); i++) {
      FilePiece piece = pieces.get(i);
      state =
          CsvDialect.follow(transitions.get(i), piece.start() == 0 ? CsvDialect.CELL_START : state);
      states.put(key(piece, piece.endExclusive()), state);
    }
    return new CsvCuts(layout, run.broadcast(states));
  }

  /** Whether a {@link #survey} contradicts a guess. */
  static boolean hasWrongGuess(Run run, CsvLayout layout, List<FilePiece[]> splits) {
    CsvCuts known = survey(run, layout, splits);
    Function<FilePiece, Boolean> isWrong =
        piece -> {
          CsvHeader header = layout.headerOf(piece).orElse(null);
          long cut = piece.endExclusive();
          return header != null
              && known.stateAt(piece, header, cut) != guessed(layout).stateAt(piece, header, cut);
        };
    return ofEach(run, layout, beforeCuts(layout, splits), isWrong).contains(true);
  }

  /** The pieces that end at a cut whose state matters. */
  private static List<FilePiece> beforeCuts(CsvLayout layout, List<FilePiece[]> splits) {
    return hasStates(layout)
        ? splits.stream().flatMap(Arrays::stream).filter(piece -> !piece.isLast()).toList()
        : List.of();
  }

  private static boolean hasStates(CsvLayout layout) {
    return layout.dialect().quoting().style() != Quoting.Style.NONE;
  }

  private static <T> List<T> ofEach(
      Run run, CsvLayout layout, List<FilePiece> pieces, Function<FilePiece, T> work) {
    int tasks = Math.min(pieces.size(), 8 * run.capacity().cores());
    return tasks == 0
        ? List.of()
        : run.step(
            "Finding the records of " + Printable.withoutCredentials(layout.input.location()),
            () -> run.spark().parallelize(pieces, tasks).map(work).collect());
  }

  boolean areGuessed() {
    return states == null && hasStates(layout);
  }

  /** The whole records that belong to {@code piece}, if any do. The first also has the header. */
  Optional<FilePiece> wholeRecords(FilePiece piece, CsvHeader header) throws IOException {
    long cut = piece.endExclusive();
    long start = piece.start() == 0 ? 0 : afterNextRecordEnd(piece, header, piece.start(), cut);
    if (start < 0) {
      // No reader will confirm the guess at the end of this piece.
      if (areGuessed()
          && !piece.isLast()
          && stateAt(piece, header, cut)
              != follow(piece, header, piece.start(), stateAt(piece, header, piece.start()))) {
        throw new Splits.Miscut(layout.input.location());
      }
      return Optional.empty();
    }
    long end = piece.isLast() ? -1 : afterNextRecordEnd(piece, header, cut, Long.MAX_VALUE);
    return Optional.of(piece.range(start, end < 0 ? piece.wholeFile().endExclusive() : end));
  }

  /**
   * The guess is that no quote is open a buffer before the cut. Even if one is, the first closing
   * quote after text leads to the true state.
   */
  private int stateAt(FilePiece piece, CsvHeader header, long cut) throws IOException {
    if (!areGuessed()) {
      return states == null
          ? CsvDialect.CELL_START
          : states.value().getOrDefault(key(piece, cut), CsvDialect.CELL_START);
    }
    long from = cut - BUFFER_BYTES;
    int state = from > dataOffset(layout, header) ? CsvDialect.PLAIN : CsvDialect.CELL_START;
    return follow(piece.range(0, cut), header, from, state);
  }

  /** The state at the end of {@code piece}, given the {@code state} at {@code from}. */
  private int follow(FilePiece piece, CsvHeader header, long from, int state) throws IOException {
    long start = Math.max(from, dataOffset(layout, header));
    return CsvDialect.follow(transitions(layout, header, piece, start).all(), state);
  }

  /** The offset after the first end of a record between a cut and a limit, or -1. */
  private long afterNextRecordEnd(FilePiece piece, CsvHeader header, long cut, long limit)
      throws IOException {
    int state = stateAt(piece, header, cut);
    long at = Math.max(cut, dataOffset(layout, header));
    try (var in = new BufferedInputStream(open(layout, piece, at))) {
      for (int value = in.read(); value >= 0 && at++ < limit; value = in.read()) {
        if (header.dialect.endsRecord(state, (byte) value)) {
          return at;
        }
        Tasks.checkNotKilled();
        state = header.dialect.next(state, (byte) value);
      }
    }
    return -1;
  }

  private static int transitions(CsvLayout layout, FilePiece piece) {
    try {
      CsvHeader header = layout.headerOf(piece).orElse(null);
      if (header == null) {
        return CsvDialect.UNCHANGED;
      }
      long start = Math.max(piece.start(), dataOffset(layout, header));
      long end = piece.endExclusive();
      if (end - start > BUFFER_BYTES) {
        int ofTail = transitions(layout, header, piece, end - BUFFER_BYTES).all();
        if (CsvDialect.isConstant(ofTail)) {
          return ofTail;
        }
      }
      // A quote that opened further back would make a record too long, and its reader fail.
      if (end - start > layout.maxRecordBytes + 1L
          && layout.input.badRecords() == BadRecords.FAIL) {
        Stretch ofRecord = transitions(layout, header, piece, end - layout.maxRecordBytes - 1);
        if (!ofRecord.hasQuotes()) {
          return CsvDialect.always(CsvDialect.follow(ofRecord.all(), CsvDialect.CELL_START));
        }
      }
      return transitions(layout, header, piece, start).all();
    } catch (IOException failure) {
      throw piece.unreadable(failure);
    }
  }

  private record Stretch(int all, boolean hasQuotes) {}

  private static Stretch transitions(CsvLayout layout, CsvHeader header, FilePiece piece, long from)
      throws IOException {
    int transitions = CsvDialect.UNCHANGED;
    boolean hasQuotes = false;
    var buffer = new byte[BUFFER_BYTES];
    try (InputStream in = open(layout, piece, from)) {
      for (long at = from; at < piece.endExclusive(); at += buffer.length) {
        Tasks.checkNotKilled();
        int length =
            in.readNBytes(buffer, 0, (int) Math.min(buffer.length, piece.endExclusive() - at));
        int first = header.dialect.nextSpecial(buffer, 0, length);
        hasQuotes |= first < length;
        transitions = header.dialect.extend(transitions, buffer, first, length);
      }
    }
    return new Stretch(transitions, hasQuotes);
  }

  private static InputStream open(CsvLayout layout, FilePiece piece, long offset)
      throws IOException {
    if (offset >= piece.wholeFile().endExclusive()) {
      return InputStream.nullInputStream();
    }
    FSDataInputStream in =
        Tasks.closeAtEnd(layout.storage.fileSystem(piece.path()).open(piece.path()));
    in.seek(offset);
    return in;
  }

  private static long dataOffset(CsvLayout layout, CsvHeader header) {
    return PieceStream.isUnconverted(layout.input.encoding())
        ? header.dataStart
        : header.charactersAbove;
  }

  private static String key(FilePiece piece, long offset) {
    return offset + " " + piece.path();
  }
}

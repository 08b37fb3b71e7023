package io.overlap.kernel.roaring;

import static io.overlap.kernel.roaring.RoaringPartWriter.RECORD_HEADER_BYTES;

import io.overlap.kernel.keys.Words;
import io.overlap.model.RoaringFormat;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Iterator;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins the parts that {@link RoaringPartWriter}s made into a portable Roaring file. A bitmap's
 * header comes before its containers, so the parts are read twice: one iterator runs ahead to list
 * a bucket's containers, and the other copies them. A bucket here is Roaring's: the values that
 * share their upper 32 bits. Nothing larger than a header, under 1 MiB, is held.
 */
public final class RoaringAssembler {
  private static final int PIECE_BYTES = 128 << 10;

  private final RoaringFormat format;
  private final Records lookahead;
  private final Records copier;
  private final RoaringDirectory directory = new RoaringDirectory();
  private final ByteArrayOutputStream piece = new ByteArrayOutputStream();
  private int copied;
  private long valuesInPiece;

  /** Both iterators give the same parts, in unsigned order of their keys. */
  public RoaringAssembler(
      RoaringFormat format, Iterator<byte[]> lookahead, Iterator<byte[]> copier) {
    this.format = format;
    this.lookahead = new Records(lookahead);
    this.copier = new Records(copier);
  }

  /** The bytes before the first piece, in a file with this number of buckets. */
  public static byte[] preamble(RoaringFormat format, long buckets) {
    if (format == RoaringFormat.ROARING) {
      return buckets == 0 ? new RoaringDirectory().toBytes() : new byte[0];
    }
    return littleEndian(new byte[Long.BYTES]).putLong(buckets).array();
  }

  /** Gives the upper 32 bits of each container's values. Each distinct one is a bucket. */
  public static void forEachUpperHalf(Iterator<byte[]> parts, IntConsumer action) {
    for (var records = new Records(parts); records.isPresent(); records.advance()) {
      action.accept(records.upperHalf());
    }
  }

  /** The next bytes of the file, or null after the last. */
  public byte @Nullable [] nextPiece() {
    piece.reset();
    valuesInPiece = 0;
    for (; copier.isPresent() && piece.size() < PIECE_BYTES; copier.advance(), copied++) {
      if (copied == directory.size()) {
        startBucket();
      }
      valuesInPiece += copier.cardinality();
      piece.write(copier.part, copier.at + RECORD_HEADER_BYTES, copier.payloadBytes());
    }
    return piece.size() == 0 ? null : piece.toByteArray();
  }

  /** The number of values in the last piece. */
  public long valuesInPiece() {
    return valuesInPiece;
  }

  private void startBucket() {
    directory.clear();
    copied = 0;
    int upperHalf = copier.upperHalf();
    for (; lookahead.isPresent() && lookahead.upperHalf() == upperHalf; lookahead.advance()) {
      directory.add(
          (char) lookahead.key(),
          lookahead.cardinality(),
          lookahead.isRuns(),
          lookahead.payloadBytes());
    }
    if (format == RoaringFormat.ROARING64) {
      piece.writeBytes(littleEndian(new byte[Integer.BYTES]).putInt(upperHalf).array());
    }
    piece.writeBytes(directory.toBytes());
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** A cursor over the records of all parts. */
  private static final class Records {
    private final Iterator<byte[]> parts;
    private byte[] part = {};
    private int at;

    Records(Iterator<byte[]> parts) {
      this.parts = parts;
    }

    boolean isPresent() {
      while (at == part.length && parts.hasNext()) {
        part = parts.next();
        at = 0;
      }
      return at < part.length;
    }

    void advance() {
      at += RECORD_HEADER_BYTES + payloadBytes();
    }

    long key() {
      return Words.getLong(part, at);
    }

    int upperHalf() {
      return (int) (key() >> 16);
    }

    int cardinality() {
      return Words.getInt(part, at + 8);
    }

    int payloadBytes() {
      return (char) Words.getInt(part, at + 12);
    }

    boolean isRuns() {
      return part[at + 14] != 0;
    }
  }
}

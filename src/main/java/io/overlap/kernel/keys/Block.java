package io.overlap.kernel.keys;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Packed bytes bound for one bucket. A block decodes alone, and its array is never reused. */
public final class Block implements Serializable {
  // On a stream: | bucket | detail | length | CRC32C of the bytes | CRC32C of these four | bytes |,
  // with 4-byte numbers. Shuffles may be uncompressed, and then nothing else would notice damage.
  // The header has its own checksum so that a damaged length is never allocated.
  private static final int FIELD_BYTES = 16;
  private static final int HEADER_BYTES = FIELD_BYTES + Integer.BYTES;
  private static final long serialVersionUID = 1L;

  private final int bucket;
  private final int detail;
  private final byte[] bytes;

  /** A block that needs no detail number beside its bytes. */
  public Block(int bucket, byte[] bytes) {
    this(bucket, 0, bytes);
  }

  /**
   * The {@code detail} is one of the numbers that the methods below name. Maker and reader agree on
   * which.
   */
  public Block(int bucket, int detail, byte[] bytes) {
    this.bucket = bucket;
    this.detail = detail;
    this.bytes = bytes;
  }

  /** A block that shares these bytes, and has {@code partition} as its {@link #rowPartition}. */
  public Block withRowPartition(int partition) {
    return new Block(bucket, partition, bytes);
  }

  /** Undoes {@link #withRowPartition} for packed keys, each of which has its own state. */
  public Block withOwnStates() {
    return new Block(bucket, KeyPacker.OWN_STATES, bytes);
  }

  public int bucket() {
    return bucket;
  }

  /** Of packed keys: the {@link Selection} state of them all, or {@link KeyPacker#OWN_STATES}. */
  public int keyState() {
    return detail;
  }

  /** Of keys or hashes that are looked up for their rows: the partition that holds those rows. */
  public int rowPartition() {
    return detail;
  }

  /** Of a packed {@link RowBatch}: the number of its rows. */
  public int rowCount() {
    return detail;
  }

  /** Of a piece of something larger, such as a Bloom filter: which piece it is. */
  public int pieceIndex() {
    return detail;
  }

  /** Of packed integers: their form and their side, as {@code ValueBlocks} reads them. */
  public int valueLayout() {
    return detail;
  }

  public byte[] bytes() {
    return bytes;
  }

  public long streamBytes() {
    return (long) HEADER_BYTES + bytes.length;
  }

  public void writeTo(DataOutputStream out) throws IOException {
    byte[] header = new byte[HEADER_BYTES];
    Words.putInt(header, 0, bucket);
    Words.putInt(header, 4, detail);
    Words.putInt(header, 8, bytes.length);
    Words.putInt(header, 12, checksum(bytes, bytes.length));
    Words.putInt(header, FIELD_BYTES, checksum(header, FIELD_BYTES));
    out.write(header);
    out.write(bytes);
  }

  /** The next block, or null where the stream ends between blocks. */
  public static @Nullable Block readFrom(DataInputStream in) throws IOException {
    byte[] header = new byte[HEADER_BYTES];
    int headerBytes = in.readNBytes(header, 0, HEADER_BYTES);
    if (headerBytes == 0) {
      return null;
    }
    if (headerBytes == HEADER_BYTES
        && checksum(header, FIELD_BYTES) == Words.getInt(header, FIELD_BYTES)) {
      byte[] bytes = new byte[Words.getInt(header, 8)];
      // Never an EOFException: Spark takes that for the proper end of a shuffle stream.
      if (in.readNBytes(bytes, 0, bytes.length) == bytes.length
          && checksum(bytes, bytes.length) == Words.getInt(header, 12)) {
        return new Block(Words.getInt(header, 0), Words.getInt(header, 4), bytes);
      }
    }
    throw new IOException("A block of keys was damaged on a scratch disk or on the network.");
  }

  private static int checksum(byte[] bytes, int length) {
    var crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}

package io.overlap.kernel;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Packed bytes bound for one bucket. A block decodes alone, and its array is never reused. */
public final class Block implements Serializable {
  // On a stream: | 1 | bucket | tag | length | CRC32C | bytes |, with 4-byte numbers. Shuffles may
  // be uncompressed, and then nothing else would notice damage.
  private static final int HEADER_BYTES = 17;
  private static final long serialVersionUID = 1L;

  private final int bucket;
  private final int tag;
  private final byte[] bytes;

  public Block(int bucket, int tag, byte[] bytes) {
    this.bucket = bucket;
    this.tag = tag;
    this.bytes = bytes;
  }

  public int bucket() {
    return bucket;
  }

  /** The packer's word on the whole block, such as the side that it came from. */
  public int tag() {
    return tag;
  }

  public byte[] bytes() {
    return bytes;
  }

  public long streamBytes() {
    return (long) HEADER_BYTES + bytes.length;
  }

  public void writeTo(DataOutputStream out) throws IOException {
    byte[] header = new byte[HEADER_BYTES];
    header[0] = 1;
    Words.putInt(header, 1, bucket);
    Words.putInt(header, 5, tag);
    Words.putInt(header, 9, bytes.length);
    Words.putInt(header, 13, checksum());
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
    int length = Words.getInt(header, 9);
    if (headerBytes == HEADER_BYTES && header[0] == 1 && length >= 0) {
      var block = new Block(Words.getInt(header, 1), Words.getInt(header, 5), new byte[length]);
      // Never an EOFException: Spark takes that for the proper end of a shuffle stream.
      if (in.readNBytes(block.bytes, 0, length) == length
          && block.checksum() == Words.getInt(header, 13)) {
        return block;
      }
    }
    throw new IOException("A block of keys was damaged on a scratch disk or on the network.");
  }

  private int checksum() {
    var crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue() ^ (bucket * 31 + tag);
  }
}

package io.overlap.spark.storage;

import io.overlap.model.Compression;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.util.ReflectionUtils;
import org.xerial.snappy.Snappy;

/**
 * Snappy or LZ4 as Hadoop and Spark write them. Hadoop's own reader does not detect a truncated
 * file.
 *
 * <p>A block is its length, then chunks until that many bytes have come out. A chunk is its
 * compressed length and its bytes. Lengths are 4 bytes, big-endian.
 */
final class HadoopBlocks extends InputStream {
  // Hadoop's chunks have at most 256 KiB unless its buffer was enlarged.
  private static final int MAX_CHUNK_BYTES = 16 << 20;

  private final Compression compression;
  private final DataInputStream in;
  private ByteArrayInputStream chunk = new ByteArrayInputStream(new byte[0]);
  private byte[] plain = new byte[0];
  private int bytesLeftInBlock;

  HadoopBlocks(Compression compression, InputStream in) {
    this.compression = compression;
    this.in = new DataInputStream(in);
  }

  static OutputStream writer(Compression compression, OutputStream out) throws IOException {
    Class<? extends CompressionCodec> type =
        compression == Compression.LZ4 ? Lz4Codec.class : SnappyCodec.class;
    return ReflectionUtils.newInstance(type, new Configuration(false)).createOutputStream(out);
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? chunk.read() : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    return hasMore() ? chunk.read(target, offset, length) : -1;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private boolean hasMore() throws IOException {
    while (chunk.available() == 0) {
      if (bytesLeftInBlock > 0) {
        readChunk();
        continue;
      }
      byte[] length = in.readNBytes(Integer.BYTES);
      if (length.length == 0) {
        return false;
      }
      if (length.length < Integer.BYTES) {
        throw new EOFException();
      }
      bytesLeftInBlock = checked(ByteBuffer.wrap(length).getInt(), Integer.MAX_VALUE);
    }
    return true;
  }

  private void readChunk() throws IOException {
    byte[] packed = new byte[checked(in.readInt(), MAX_CHUNK_BYTES)];
    in.readFully(packed);
    int room = Math.min(bytesLeftInBlock, MAX_CHUNK_BYTES);
    plain = plain.length < room ? new byte[room] : plain;
    int length = decompress(packed, room);
    bytesLeftInBlock -= length;
    chunk = new ByteArrayInputStream(plain, 0, length);
  }

  private int decompress(byte[] packed, int room) throws IOException {
    if (compression == Compression.SNAPPY) {
      checked(Snappy.uncompressedLength(packed), room);
      return Snappy.uncompress(packed, 0, packed.length, plain, 0);
    }
    try {
      return LZ4Factory.fastestInstance()
          .safeDecompressor()
          .decompress(packed, 0, packed.length, plain, 0, room);
    } catch (LZ4Exception damaged) {
      throw new IOException(damaged.getMessage(), damaged);
    }
  }

  private static int checked(int length, int most) throws IOException {
    if (length < 0 || length > most) {
      throw new IOException("a block has an impossible length");
    }
    return length;
  }
}

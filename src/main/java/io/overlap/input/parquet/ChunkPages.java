package io.overlap.input.parquet;

import com.github.luben.zstd.Zstd;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4Factory;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * The pages of one column's chunks, one at a time and in buffers that are reused. Parquet's own
 * reader holds a whole row group, and copies each page several times.
 */
final class ChunkPages {
  static final Set<String> CODECS = Set.of("UNCOMPRESSED", "SNAPPY", "ZSTD", "GZIP", "LZ4_RAW");

  // Some writers understate a chunk's uncompressed size, so a page this small is always believed.
  private static final int BELIEVABLE_PAGE_BYTES = 64 << 20;

  private final FSDataInputStream file;
  private final LongConsumer checksums;
  private InputStream in = InputStream.nullInputStream();
  private CompressionCodecName codec = CompressionCodecName.UNCOMPRESSED;
  private long chunkBytes;
  private long mostPageBytes;
  private byte[] stored = new byte[0];
  private byte[] page = new byte[0];
  private boolean wasDictionary;

  /** {@code checksums} is given a checksum of each page, whether or not the file stores one. */
  ChunkPages(FSDataInputStream file, LongConsumer checksums) {
    this.checksums = checksums;
    this.file = file;
  }

  static void check(boolean holds, String otherwise) throws IOException {
    if (!holds) {
      throw new IOException(otherwise);
    }
  }

  void open(ColumnChunkMetaData chunk, long readAheadBytes) {
    chunkBytes = chunk.getTotalSize();
    int bufferBytes = (int) Math.max(1, Math.min(readAheadBytes, chunkBytes));
    in = new BufferedInputStream(new Range(chunk.getStartingPos()), bufferBytes);
    codec = chunk.getCodec();
    mostPageBytes = Math.max(BELIEVABLE_PAGE_BYTES, chunk.getTotalUncompressedSize());
  }

  /** The latest page, uncompressed. Eight bytes or more follow it, so it can be read by words. */
  byte[] page() {
    return page;
  }

  PageHeader next() throws IOException {
    PageHeader header = Util.readPageHeader(in);
    int storedBytes = header.getCompressed_page_size();
    int bytes = header.getUncompressed_page_size();
    check(
        storedBytes >= 0 && storedBytes <= chunkBytes && bytes >= 0 && bytes <= mostPageBytes,
        "a page has an impossible size");
    // A dictionary's strings stay in its page, which is mostly larger than those that follow.
    stored = withRoom(wasDictionary ? new byte[0] : stored, storedBytes);
    page = withRoom(wasDictionary ? new byte[0] : page, bytes);
    wasDictionary = header.isSetDictionary_page_header();
    check(in.readNBytes(stored, 0, storedBytes) == storedBytes, "a page is cut short");
    var checksum = new CRC32();
    checksum.update(stored, 0, storedBytes);
    long found = checksum.getValue();
    check(!header.isSetCrc() || (int) found == header.getCrc(), "a page fails its checksum");
    checksums.accept(found);
    // A page of version 2 starts with levels that are never compressed.
    DataPageHeaderV2 newer = header.getData_page_header_v2();
    int plainBytes =
        newer == null
            ? 0
            : newer.getRepetition_levels_byte_length() + newer.getDefinition_levels_byte_length();
    if (codec == CompressionCodecName.UNCOMPRESSED || (newer != null && !newer.isIs_compressed())) {
      plainBytes = storedBytes;
    }
    check(plainBytes >= 0 && plainBytes <= Math.min(storedBytes, bytes), "a page's sizes disagree");
    System.arraycopy(stored, 0, page, 0, plainBytes);
    int rest = bytes - plainBytes;
    long inflated = rest == 0 ? 0 : inflate(plainBytes, storedBytes - plainBytes, rest);
    check(inflated == rest, "a page does not have its stated size");
    return header;
  }

  private static byte[] withRoom(byte[] buffer, int bytes) {
    return bytes <= buffer.length - Long.BYTES
        ? buffer
        : new byte[Math.addExact(bytes, Math.min(bytes / 8, 1 << 20) + Long.BYTES)];
  }

  private long inflate(int at, int storedBytes, int bytes) throws IOException {
    return switch (codec) {
      // Snappy's native code does not check that the output has room.
      case SNAPPY ->
          Snappy.uncompressedLength(stored, at, storedBytes) == bytes
              ? Snappy.uncompress(stored, at, storedBytes, page, at)
              : -1;
      case ZSTD -> Zstd.decompressByteArray(page, at, bytes, stored, at, storedBytes);
      case LZ4_RAW ->
          LZ4Factory.fastestInstance()
              .safeDecompressor()
              .decompress(stored, at, storedBytes, page, at, bytes);
      case GZIP -> {
        // Gzip's own checksum is verified only at the end of its stream.
        try (var gzip =
            new GZIPInputStream(new ByteArrayInputStream(stored, at, storedBytes), 1 << 16)) {
          yield gzip.readNBytes(page, at, bytes + 1);
        }
      }
      default -> -1;
    };
  }

  /** Reads no further than the chunk, so that damage cannot lead into the pages of another. */
  private final class Range extends InputStream {
    private final long chunkEnd;
    private long position;

    Range(long start) {
      position = start;
      chunkEnd = start + chunkBytes;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count = (int) Math.min(length, chunkEnd - position);
      if (count <= 0) {
        return -1;
      }
      file.readFully(position, into, offset, count);
      position += count;
      return count;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }
  }
}

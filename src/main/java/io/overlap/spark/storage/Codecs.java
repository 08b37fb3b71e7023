package io.overlap.spark.storage;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.overlap.model.Compression;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.snappy.FramedSnappyCompressorInputStream;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;

/** Compression by libraries that every Spark ships, so that none needs native Hadoop. */
public final class Codecs {
  private static final int BUFFER_BYTES = 64 << 10;

  private static final int SIGNATURE_BYTES = 10;
  // What zstd --long can write.
  private static final int MAX_ZSTD_WINDOW_BITS = 31;

  private Codecs() {}

  /**
   * Reads all concatenated members, and throws on a stream that is truncated or has trailing bytes.
   */
  // The gzip builder is newer than Spark 3.5's copy of the library.
  @SuppressWarnings("deprecation")
  public static InputStream decompress(Compression compression, InputStream in) throws IOException {
    return switch (compression) {
      case NONE -> in;
      case GZIP -> new GzipCompressorInputStream(new BufferedInputStream(in, BUFFER_BYTES), true);
      case BZIP2 -> new BZip2CompressorInputStream(new BufferedInputStream(in, BUFFER_BYTES), true);
      case ZSTD ->
          new ZstdInputStreamNoFinalizer(new LastByteAlone(in)).setLongMax(MAX_ZSTD_WINDOW_BITS);
      case XZ -> new XZInputStream(new BufferedInputStream(in, BUFFER_BYTES));
      case DEFLATE -> new ZlibMembers(in);
      case SNAPPY, LZ4 -> framesOrBlocks(compression, new BufferedInputStream(in, BUFFER_BYTES));
    };
  }

  public static OutputStream compress(Compression compression, OutputStream out)
      throws IOException {
    return switch (compression) {
      case NONE -> out;
      case GZIP -> new GZIPOutputStream(out, BUFFER_BYTES);
      case BZIP2 -> new BZip2CompressorOutputStream(new BufferedOutputStream(out, BUFFER_BYTES));
      case ZSTD -> new ZstdOutputStreamNoFinalizer(out).setChecksum(true);
      case XZ -> new XZOutputStream(out, new LZMA2Options());
      case DEFLATE -> new DeflaterOutputStream(new BufferedOutputStream(out, BUFFER_BYTES));
      case SNAPPY, LZ4 -> HadoopBlocks.writer(compression, out);
    };
  }

  /** The shell's tools write frames, which start with a signature. Hadoop's blocks have none. */
  private static InputStream framesOrBlocks(Compression compression, BufferedInputStream in)
      throws IOException {
    in.mark(SIGNATURE_BYTES);
    byte[] head = in.readNBytes(SIGNATURE_BYTES);
    in.reset();
    if (FramedLZ4CompressorInputStream.matches(head, head.length)) {
      return new FramedLZ4CompressorInputStream(in, true);
    }
    return FramedSnappyCompressorInputStream.matches(head, head.length)
        ? new FramedSnappyCompressorInputStream(in)
        : new HadoopBlocks(compression, in);
  }

  /**
   * zstd-jni notices that a frame is unfinished only if it read more after the frame before, so it
   * would miss a truncated short last frame. It also accepts a file of zero bytes as valid.
   */
  private static final class LastByteAlone extends PushbackInputStream {
    LastByteAlone(InputStream in) throws IOException {
      super(in);
      int first = read();
      if (first < 0) {
        throw new EOFException();
      }
      unread(first);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int count = super.read(target, offset, length);
      if (count > 1) {
        unread(target[offset + --count]);
      }
      return count;
    }
  }

  /** Java's own stream would silently stop after the first of several concatenated files. */
  private static final class ZlibMembers extends InflaterInputStream {
    ZlibMembers(InputStream in) {
      super(in, new Inflater(), BUFFER_BYTES);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int count = super.read(target, offset, length);
      while (count < 0 && startNextMember()) {
        count = super.read(target, offset, length);
      }
      return count;
    }

    private boolean startNextMember() throws IOException {
      int unread = inf.getRemaining();
      if (unread == 0) {
        len = Math.max(0, in.read(buf));
        unread = len;
      }
      if (unread > 0) {
        inf.reset();
        inf.setInput(buf, len - unread, unread);
      }
      return unread > 0;
    }

    @Override
    public void close() throws IOException {
      inf.end();
      super.close();
    }
  }
}

package io.overlap.spark;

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
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** Compression by libraries that every Spark ships, so that none needs native Hadoop. */
public final class Codecs {
  private static final int BUFFER_BYTES = 64 << 10;

  private Codecs() {}

  /** Reads all concatenated members, and throws on a stream that is cut short or has a tail. */
  // The gzip builder is newer than Spark 3.5's copy of the library.
  @SuppressWarnings("deprecation")
  public static InputStream decompress(Compression compression, InputStream in) throws IOException {
    return switch (compression) {
      case NONE -> in;
      case GZIP -> new GzipCompressorInputStream(new BufferedInputStream(in, BUFFER_BYTES), true);
      case BZIP2 -> new BZip2CompressorInputStream(new BufferedInputStream(in, BUFFER_BYTES), true);
      case ZSTD -> new ZstdInputStreamNoFinalizer(new LastByteAlone(in));
    };
  }

  public static OutputStream compress(Compression compression, OutputStream out)
      throws IOException {
    return switch (compression) {
      case NONE -> out;
      case GZIP -> new GZIPOutputStream(out, BUFFER_BYTES);
      case BZIP2 -> new BZip2CompressorOutputStream(new BufferedOutputStream(out, BUFFER_BYTES));
      case ZSTD -> new ZstdOutputStreamNoFinalizer(out).setChecksum(true);
    };
  }

  /**
   * zstd-jni notices that a frame is unfinished only if it read more after the frame before, so it
   * would pass over a cut in a short last frame. It also takes no bytes at all for an empty text.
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
}

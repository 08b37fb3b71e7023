package io.overlap.kernel;

import static io.overlap.kernel.RoaringPartWriter.RECORD_HEADER_BYTES;

import io.overlap.model.RoaringFormat;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Iterator;
import java.util.List;

/**
 * Joins what {@link RoaringPartWriter}s wrote into one portable Roaring file. A bitmap's header
 * comes before its containers, so one reader scouts ahead for the header while a second copies.
 * Nothing larger than one header, about 1 MiB, is held.
 */
public final class RoaringAssembler {
  private static final int BUFFER_BYTES = 64 << 10;

  /** A part that can be read more than once. */
  public interface Part {
    InputStream open() throws IOException;
  }

  private RoaringAssembler() {}

  /** Writes the file from parts that are in unsigned order and share no container. */
  public static void assemble(List<Part> parts, RoaringFormat format, OutputStream file)
      throws IOException {
    var out = new BufferedOutputStream(file, BUFFER_BYTES);
    boolean wide = format == RoaringFormat.ROARING64;
    if (wide) {
      out.write(littleEndian(Long.BYTES).putLong(countBuckets(parts)).array());
    }
    try (var scout = new Records(parts);
        var copier = new Records(parts)) {
      var directory = new RoaringDirectory();
      if (!wide && !scout.present) {
        directory.write(out);
      }
      while (scout.present) {
        if (wide) {
          out.write(littleEndian(Integer.BYTES).putInt(scout.upperBits()).array());
        }
        scout.listBucket(directory);
        directory.write(out);
        for (int i = 0; i < directory.size(); i++) {
          copier.copy(out);
        }
      }
    }
    out.flush();
  }

  private static long countBuckets(List<Part> parts) throws IOException {
    long buckets = 0;
    try (var records = new Records(parts)) {
      for (var directory = new RoaringDirectory(); records.present; buckets++) {
        records.listBucket(directory);
      }
    }
    return buckets;
  }

  private static ByteBuffer littleEndian(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The records of all parts in turn. Between calls, the current one's payload is next to read. */
  private static final class Records implements Closeable {
    private final Iterator<Part> parts;
    private final byte[] headerBytes = new byte[RECORD_HEADER_BYTES];
    private final ByteBuffer header = ByteBuffer.wrap(headerBytes).order(ByteOrder.LITTLE_ENDIAN);
    private final byte[] payload = new byte[RoaringContainer.WORDS * Long.BYTES];
    private InputStream in = InputStream.nullInputStream();
    private boolean present;

    Records(List<Part> parts) throws IOException {
      this.parts = parts.iterator();
      readHeader();
    }

    int upperBits() {
      return (int) (header.getLong(0) >> 16);
    }

    /** Skips the containers that share the current one's bucket, and lists them. */
    void listBucket(RoaringDirectory directory) throws IOException {
      directory.clear();
      for (int bucket = upperBits(); present && upperBits() == bucket; readHeader()) {
        directory.add(header.getChar(0), header.getInt(8), header.getChar(14) != 0, payloadBytes());
        in.skipNBytes(payloadBytes());
      }
    }

    void copy(OutputStream out) throws IOException {
      requireWhole(in.readNBytes(payload, 0, payloadBytes()), payloadBytes());
      out.write(payload, 0, payloadBytes());
      readHeader();
    }

    @Override
    public void close() throws IOException {
      in.close();
    }

    private int payloadBytes() {
      return header.getChar(12);
    }

    private void readHeader() throws IOException {
      int read;
      while ((read = in.readNBytes(headerBytes, 0, RECORD_HEADER_BYTES)) == 0) {
        if (!parts.hasNext()) {
          present = false;
          return;
        }
        in.close();
        in = new BufferedInputStream(parts.next().open(), BUFFER_BYTES);
      }
      requireWhole(read, RECORD_HEADER_BYTES);
      present = true;
    }

    private static void requireWhole(int read, int expected) throws EOFException {
      if (read < expected) {
        throw new EOFException("A staged part of the bitmap is cut short");
      }
    }
  }
}

package io.overlap.input.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CodingErrorAction;

/**
 * Text in another charset, as UTF-8. What cannot be decoded comes out as the byte FF, which UTF-8
 * never holds, so its line is a bad record rather than a key with a replacement character.
 */
final class Transcoder extends BulkInputStream {
  private static final int CHARS = 8 << 10;
  private static final String LONE_SURROGATE = "\uDC00";

  private final Reader reader;
  private final CharsetEncoder encoder = UTF_8.newEncoder();
  private final CharBuffer chars = CharBuffer.allocate(CHARS);
  private final ByteBuffer bytes = ByteBuffer.allocate(3 * CHARS).limit(0);

  Transcoder(InputStream in, Charset charset) {
    reader =
        new InputStreamReader(
            in,
            charset
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(LONE_SURROGATE));
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    while (!bytes.hasRemaining()) {
      if (reader.read(chars) < 0) {
        return -1;
      }
      chars.flip();
      bytes.clear();
      while (encoder.encode(chars, bytes, false).isError()) {
        chars.get();
        bytes.put((byte) 0xFF);
      }
      chars.compact();
      bytes.flip();
    }
    int count = Math.min(length, bytes.remaining());
    bytes.get(target, offset, count);
    return count;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}

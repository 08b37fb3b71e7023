package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
  private static final byte[] EDGES =
      HexFormat.of().parseHex("007f808f909fa0bfc0c1c2dfe0e1ecedeeeff0f1f3f4f5ff");

  @Test
  void agreesWithTheJdkOnEveryFourEdgeBytesAmongAscii() {
    var random = new Random(1);
    int edges = EDGES.length;
    for (int code = 0; code < edges * edges * edges * edges; code++) {
      byte[] bytes = new byte[48];
      Arrays.fill(bytes, (byte) 'a');
      int at = random.nextInt(40);
      for (int i = 0, rest = code; i < 4; i++, rest /= edges) {
        bytes[at + i] = EDGES[rest % edges];
      }
      int from = random.nextInt(at + 1);
      int to = at + 1 + random.nextInt(bytes.length - at);
      boolean valid =
          !UTF_8
              .newDecoder()
              .decode(ByteBuffer.wrap(bytes, from, to - from), CharBuffer.allocate(48), true)
              .isError();
      if (Utf8.isValid(bytes, from, to) != valid) {
        throw new AssertionError(HexFormat.of().formatHex(bytes, from, to) + " is valid: " + valid);
      }
    }
  }

  @Test
  void acceptsEveryCodePoint() {
    var text = new StringBuilder();
    for (int point = 0; point <= Character.MAX_CODE_POINT; point++) {
      if (Character.getType(point) != Character.SURROGATE) {
        text.appendCodePoint(point);
      }
    }
    byte[] bytes = text.toString().getBytes(UTF_8);
    assertThat(Utf8.isValid(bytes, 0, bytes.length)).isTrue();
    assertThat(Utf8.isValid(bytes, 0, bytes.length - 1)).isFalse();
  }
}

package io.overlap.input.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.kernel.keys.KeyBatch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LineScannerTest {
  @Test
  void neverCallsLinesAsciiThatHoldAHighByte() throws IOException {
    var random = new Random(1);
    int asciiBatches = 0;
    for (int round = 0; round < 500; round++) {
      byte[] text = new byte[1 + random.nextInt(300_000)];
      Arrays.fill(text, (byte) 'a');
      int longestLine = 4 << random.nextInt(14);
      for (int at = 0; at < text.length; at += 1 + random.nextInt(longestLine)) {
        text[at] = '\n';
      }
      text[random.nextInt(text.length)] = (byte) 0xE9;

      var scanner = new LineScanner(new ByteArrayInputStream(text), 1 << 20);
      int highBytesToValidate = 0;
      for (KeyBatch lines = scanner.next(); lines != null; lines = scanner.next()) {
        if (scanner.isAscii()) {
          asciiBatches++;
        } else {
          highBytesToValidate += highBytes(lines);
        }
      }
      assertThat(highBytesToValidate).as("round %d", round).isEqualTo(1);
    }
    assertThat(asciiBatches).isGreaterThan(500);
  }

  private static int highBytes(KeyBatch lines) {
    int count = 0;
    for (int i = 0; i < lines.size(); i++) {
      for (int at = 0; at < lines.length(i); at++) {
        count += lines.bytes()[lines.offset(i) + at] < 0 ? 1 : 0;
      }
    }
    return count;
  }
}

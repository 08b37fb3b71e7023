package io.overlap.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.input.text.BulkInputStream;
import io.overlap.input.text.LineRange;
import io.overlap.input.text.LineScanner;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.testing.Batches;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** {@link LineScanner} and {@link LineRange} against {@link String#lines}. */
class LinesTest {
  private static final List<String> PIECES =
      List.of(
          "\n", "\r", "\r\n", "\0", "\t", "\f", "\016", "\u008a", "\u008d", "\u00ff", "a", "query");
  private static final String TOO_LONG = "too long";

  @Property(tries = 150, seed = "1")
  void cutsLinesAndMarksLongOnes(@ForAll long seed) throws IOException {
    var random = new Random(seed);
    String text = text(random, 1 << random.nextInt(16), 1 << random.nextInt(19));
    int limit = 1 + random.nextInt(1 << random.nextInt(20));
    var scanner = new LineScanner(stream(text, 0), limit);
    assertThat(lines(scanner, limit))
        .isEqualTo(text.lines().map(line -> line.length() > limit ? TOO_LONG : line).toList());
    assertThat(scanner.zeroBytes()).isEqualTo(text.chars().filter(unit -> unit == 0).count());
  }

  @Test
  void takesCrLfAstrideTheEndOfItsBufferForOneLineEnd() throws IOException {
    for (int length = 4090; length < 4100; length++) {
      String line = "x".repeat(length);
      assertThat(lines(new LineScanner(stream(line + "\r\ny", 0), length), length))
          .containsExactly(line, "y");
      assertThat(lines(new LineScanner(stream(line + "\r\ny", 0), 9), 9))
          .containsExactly(TOO_LONG, "y");
    }
  }

  @Test
  void reportsALongLineWithoutReadingToItsEnd() throws IOException {
    InputStream endless =
        new BulkInputStream() {
          @Override
          public int read(byte[] target, int offset, int length) {
            Arrays.fill(target, offset, offset + length, (byte) 'x');
            return length;
          }
        };
    assertThat(new LineScanner(endless, 10_000).next().length(0)).isBetween(10_001, 40_000);
  }

  @Property(tries = 200, seed = "2")
  void rangesOfAnySizeShareOutWholeLines(@ForAll long seed) throws IOException {
    String text = text(new Random(seed), 20, 4);
    for (int size = 1; size <= text.length(); size++) {
      var joined = new StringBuilder();
      List<String> lines = new ArrayList<>();
      for (int start = 0; start < text.length(); start += size) {
        var range =
            new LineRange(
                stream(text, Math.max(0, start - 1)), start, Math.min(text.length(), start + size));
        String part = new String(range.readAllBytes(), ISO_8859_1);
        assertThat(part.isEmpty() || range.firstLineOffset() == joined.length()).isTrue();
        joined.append(part);
        lines.addAll(part.lines().toList());
      }
      assertThat(joined.toString()).isEqualTo(text);
      assertThat(lines).isEqualTo(text.lines().toList());
    }
  }

  private static String text(Random random, int mostPieces, int longestRun) {
    var text = new StringBuilder();
    int pieces = random.nextInt(mostPieces + 1);
    for (int i = 0; i < pieces; i++) {
      String piece = PIECES.get(random.nextInt(PIECES.size()));
      text.append(
          random.nextInt(pieces) < 2
              ? piece.repeat(random.nextInt(longestRun) / piece.length())
              : piece);
    }
    return text.toString();
  }

  private static InputStream stream(String text, int from) {
    return new ByteArrayInputStream(text.getBytes(ISO_8859_1), from, text.length() - from);
  }

  private static List<String> lines(LineScanner scanner, int limit) throws IOException {
    List<String> lines = new ArrayList<>();
    for (KeyBatch batch = scanner.next(); batch != null; batch = scanner.next()) {
      Batches.keys(batch).forEach(line -> lines.add(line.length() > limit ? TOO_LONG : line));
    }
    return lines;
  }
}

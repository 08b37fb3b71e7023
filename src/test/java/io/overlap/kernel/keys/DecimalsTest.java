package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.kernel.keys.Decimals.Outcome;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class DecimalsTest {
  @Test
  void formatsAndParsesEveryLengthAsTheJdkDoes() {
    List<Long> values = new ArrayList<>(List.of(Long.MIN_VALUE, Long.MAX_VALUE));
    for (long power = 1, digits = 1; digits <= 19; digits++, power *= 10) {
      values.addAll(List.of(power, power - 1, -power, 1 - power));
    }
    var random = new SplittableRandom(1);
    for (int i = 0; i < 10_000; i++) {
      values.add(random.nextLong() >> random.nextInt(64));
    }
    for (long value : values) {
      byte[] bytes = new byte[3 + Decimals.MAX_BYTES];
      int end = Decimals.format(value, bytes, 3);
      assertThat(new String(bytes, 3, end - 3, ISO_8859_1)).isEqualTo(Long.toString(value));
      checkParse(Long.toString(value));
    }
  }

  @Test
  void neverWrapsAtTheEndsOfTheRange() {
    for (int bits : new int[] {63, 64, 65, 128}) {
      for (int step = -11; step <= 11; step++) {
        BigInteger near = BigInteger.ONE.shiftLeft(bits).add(BigInteger.valueOf(step));
        for (String prefix : List.of("", "-", "+", " -000")) {
          checkParse(prefix + near);
        }
      }
    }
  }

  @Test
  void agreesWithBigIntegerOnMessyText() {
    var random = new SplittableRandom(2);
    String strays = " \t+-./:e,\0\u00b5\u00ff";
    for (int i = 0; i < 20_000; i++) {
      var text = new StringBuilder();
      for (int length = random.nextInt(24); length > 0; length--) {
        boolean stray = random.nextInt(12) == 0;
        text.append(
            stray ? strays.charAt(random.nextInt(strays.length())) : (char) random.nextInt(48, 58));
      }
      checkParse(text.toString());
    }
  }

  /** Digits on either side catch a parser that strays outside its slice. */
  private static void checkParse(String text) {
    String bare = text.strip();
    Outcome expected = bare.isEmpty() ? Outcome.BLANK : Outcome.NOT_AN_INTEGER;
    if (bare.matches("[+-]?[0-9]+")) {
      expected = new BigInteger(bare).bitLength() < 64 ? Outcome.INTEGER : Outcome.OUT_OF_RANGE;
    }
    for (String after : List.of("", "777777777")) {
      long[] into = {42};
      byte[] bytes = ("7" + text + after).getBytes(ISO_8859_1);
      assertThat(Decimals.parse(bytes, 1, text.length(), into, 0)).as(text).isEqualTo(expected);
      assertThat(into[0]).isEqualTo(expected == Outcome.INTEGER ? Long.parseLong(bare) : 42);
    }
  }
}

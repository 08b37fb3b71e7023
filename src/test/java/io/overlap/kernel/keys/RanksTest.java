package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RanksTest {
  private final Random random = new Random(7);

  @Test
  void numbersAreThoseOfBigDecimalInItsOrder() {
    List<String> numbers = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      String text =
          pick("", "", "-", "+", "--")
              + digits()
              + pick("", ".", ".", "..")
              + digits()
              + pick("", "", "", "e", "e1", "E-2", "e+125", "e-127", "e-128", "e40000", "f", "e1.");
      assertThat(numberRank(text) != null).as(text).isEqualTo(isNumber(text));
      if (isNumber(text)) {
        numbers.add(text);
      }
    }
    numbers.sort((one, other) -> new BigDecimal(one).compareTo(new BigDecimal(other)));
    assertThat(numbers).hasSizeGreaterThan(5000);
    for (int i = 1; i < numbers.size(); i++) {
      byte[] lower = numberRank(numbers.get(i - 1));
      byte[] higher = numberRank(numbers.get(i));
      int order = new BigDecimal(numbers.get(i - 1)).compareTo(new BigDecimal(numbers.get(i)));
      assertThat(Integer.signum(Arrays.compareUnsigned(lower, higher)))
          .as("%s", numbers.subList(i - 1, i + 1))
          .isEqualTo(order);
      assertThat(Arrays.mismatch(lower, higher))
          .as("no rank starts another")
          .isLessThan(Math.min(lower.length, higher.length));
    }
  }

  @Test
  void plainTimesAreThoseOfJavaTime() {
    int accepted = 0;
    for (int i = 0; i < 20_000; i++) {
      String text =
          pick("2024", "2023", "1900", "0001", "9999")
              + pick("-02-28", "-02-29", "-12-31", "-04-30");
      if (random.nextInt(5) > 0) {
        text +=
            pick("T", " ")
                + pick("00:00:00", "23:59:59", "12:30:07")
                + pick("", "", ".", ".5", ".000000001", ".1234567891")
                + pick("", "Z", "+01", "-00:30", "+17:59", "-08:00");
      }
      byte[] bytes = text.getBytes(UTF_8);
      if (random.nextBoolean()) {
        bytes[random.nextInt(bytes.length)] =
            (byte) "0123456789-+:. TZx".charAt(random.nextInt(18));
      }
      var rank = new KeyBuffer();
      if (PlainTimes.appendRank(bytes, 0, bytes.length, rank)) {
        accepted++;
        String iso = new String(bytes, UTF_8).replace(' ', 'T');
        iso += iso.contains("T") ? "" : "T00:00:00";
        iso += iso.matches(".*T.*[-+Z].*") ? "" : "Z";
        Instant time = OffsetDateTime.parse(iso).toInstant();
        assertThat(PlainTimes.instant(bytes)).as(iso).isEqualTo(time);
        var expected = new KeyBuffer();
        Ranks.appendTime(time.getEpochSecond(), time.getNano(), expected);
        assertThat(rank.toByteArray()).as("%s", time).isEqualTo(expected.toByteArray());
      }
    }
    assertThat(accepted).isGreaterThan(5000);
  }

  private static byte @Nullable [] numberRank(String text) {
    var rank = new KeyBuffer();
    byte[] bytes = text.getBytes(UTF_8);
    return Ranks.appendNumber(bytes, 0, bytes.length, rank) ? rank.toByteArray() : null;
  }

  private static boolean isNumber(String text) {
    try {
      return new BigDecimal(text).precision() > 0;
    } catch (NumberFormatException notANumber) {
      return false;
    }
  }

  private String digits() {
    var digits = new StringBuilder();
    for (int i = random.nextInt(random.nextInt(9) == 0 ? 50 : 4); i > 0; i--) {
      digits.append(pick("0", "0", "1", "9"));
    }
    return digits.toString();
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}

package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.Normalization;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MismatchTest {
  @ParameterizedTest
  @CsvSource({
    "Ann|bob, ann|cy, SPELLING, lower, lower",
    "'ann |bob', ann|cy, SPELLING, trim, trim",
    "' Ann', ann, SPELLING, 'trim,lower', 'trim,lower'",
    "caf\u00e9, cafe\u0301, SPELLING, nfc, nfc",
    "ANN|BOB, cy|dee, SPELLING, lower, lower",
    "'ann |bob ', cy|dee, SPELLING, trim, trim",
    "' Ann@Example.com ', 257C57037D384AE37EA27A07E8A01665, DIGESTS, 'trim,lower,md5', lower",
    "257c57037d384ae37ea27a07e8a01665, ann@example.com, DIGESTS, '', md5",
    "abc, a9993e364706816aba3e25717850c26c9cd0d89d, DIGESTS, sha1, ''",
    "00000000-0000-4000-8000-00000000000a, 0000000000004000800000000000000A, DASHES, '', ''",
    "007|008, 7|9, NUMERALS, '', ''",
    "s3://bucket/x/1.parquet, s3a://bucket/x/1.parquet, FOLDERS, '', ''"
  })
  void findsWhatWouldMend(
      String left, String right, Mismatch.Cause cause, String leftSteps, String rightSteps) {
    assertThat(Mismatch.between(keys(left), keys(right)))
        .contains(
            new Mismatch(cause, Normalization.parse(leftSteps), Normalization.parse(rightSteps)));
  }

  @ParameterizedTest
  @CsvSource({
    "ann|bob, cy|dee",
    "Ann|Bob, Cy|Dee",
    "Ann|bob, cy|dee",
    "ANN|BOB, 1|2",
    "Ann|same, ann|same",
    "1|2, 3|4",
    "x/1, x/2",
    "bob, a9993e364706816aba3e25717850c26c9cd0d89d",
    "00000000-0000-4000-8000-00000000000a, 0000000000004000800000000000000b",
    "257c57037d384ae37ea27a07e8a01665, 900150983cd24fb0d6963f7d28e17f72"
  })
  void saysNothingOfKeysThatMerelyDiffer(String left, String right) {
    assertThat(Mismatch.between(keys(left), keys(right))).isEmpty();
  }

  private static List<byte[]> keys(String joined) {
    return Stream.of(joined.split("\\|", -1)).map(key -> key.getBytes(UTF_8)).toList();
  }
}

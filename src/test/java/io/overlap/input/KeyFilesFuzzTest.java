package io.overlap.input;

import static io.overlap.testing.FuzzedInput.INTEGERS;
import static io.overlap.testing.FuzzedInput.MAX_KEY_BYTES;
import static io.overlap.testing.FuzzedInput.TEXT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.input.records.ReadSettings;
import io.overlap.input.text.LineScanner;
import io.overlap.kernel.keys.Decimals;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.BadRecords;
import io.overlap.model.Input;
import io.overlap.testing.Batches;
import io.overlap.testing.Cli;
import io.overlap.testing.Fuzz;
import io.overlap.testing.FuzzedInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Damaged lines, decimals and raw integers, against the JDK's own parsers. */
class KeyFilesFuzzTest {
  private static final byte[] LINES =
      "\uFEFFcafé\r\n東京\n\nplain query\r😀 \n".repeat(9).getBytes(UTF_8);
  private static final byte[] DECIMALS =
      ("9223372036854775807\n-9223372036854775808\r\n +007\t\n\n12345678\n-123456789\n"
              + "1234567890123456\n12345678901234567\n0")
          .getBytes(UTF_8);
  private static final Pattern DECIMAL = Pattern.compile("\\s*+([+-]?)(?=\\d)0*+(\\d{0,19})\\s*+");

  @TempDir Path folder;

  @Test
  void theScannerCutsLinesAsTheJdkDoes() {
    Fuzz.rounds(
        300,
        random -> {
          byte[] bytes = Fuzz.mutate(LINES, random);
          int limit = 1 + random.nextInt(1 << random.nextInt(18));
          Function<String, String> shown = line -> line.length() > limit ? "too long" : line;
          List<String> lines = Fuzz.allocatingAtMost(Fuzz.MAX_BYTES, () -> scan(bytes, limit));
          assertThat(lines.stream().map(shown).toList())
              .isEqualTo(new String(bytes, ISO_8859_1).lines().map(shown).toList());
        });
  }

  @Test
  void aDecimalIsParsedAsBigIntegerDoes() {
    Fuzz.rounds(
        500,
        random -> {
          byte[] bytes = Fuzz.mutate(DECIMALS, random);
          long[] value = new long[1];
          int start = 0;
          for (String line : new String(bytes, ISO_8859_1).split("\n", -1)) {
            var outcome = Decimals.parse(bytes, start, line.length(), value, 0);
            assertThat(
                    Optional.of("" + value[0]).filter(any -> outcome == Decimals.Outcome.INTEGER))
                .isEqualTo(integer(line));
            start += line.length() + 1;
          }
        });
  }

  @Test
  void aJobReadsTheValidLinesOrRefusesTheFile() {
    fuzzLines(LINES, TEXT, line -> Optional.of(line).filter(KeyFilesFuzzTest::isUtf8));
  }

  @Test
  void aJobReadsTheValidDecimalsOrRefusesTheFile() {
    fuzzLines(DECIMALS, INTEGERS, KeyFilesFuzzTest::integer);
  }

  @ParameterizedTest
  @CsvSource({"a.u32le, 4", "a.i64le, 8"})
  void aJobReadsWholeRawValuesOrRefusesTheFile(String name, int width) {
    byte[] sample = Arrays.copyOf(LINES, 200);
    assertThat(FuzzedInput.keysOfSoundFile(input(name, sample), INTEGERS)).hasSize(200 / width);
    Fuzz.rounds(
        6,
        random -> {
          byte[] bytes = Fuzz.mutate(sample, random);
          assertThat(FuzzedInput.keys(input(name, bytes), INTEGERS, random))
              .isEqualTo(Optional.of(raw(bytes, width)).filter(any -> bytes.length % width == 0));
        });
  }

  private void fuzzLines(
      byte[] sample, ReadSettings settings, Function<String, Optional<String>> keyOfLine) {
    assertThat(FuzzedInput.keysOfSoundFile(input("a.txt", sample), settings)).isNotEmpty();
    Fuzz.rounds(
        10,
        random -> {
          byte[] bytes = Fuzz.mutate(sample, random);
          List<Optional<String>> keys =
              new String(bytes, ISO_8859_1)
                  .replaceFirst("^\u00ef\u00bb\u00bf", "")
                  .lines()
                  .filter(line -> line.length() > MAX_KEY_BYTES || !isMissing(line, settings))
                  .map(line -> keyOfLine.apply(line).filter(any -> line.length() <= MAX_KEY_BYTES))
                  .toList();
          BadRecords action = random.nextBoolean() ? BadRecords.SKIP : BadRecords.FAIL;
          boolean readable = action == BadRecords.SKIP || !keys.contains(Optional.<String>empty());
          List<String> valid = keys.stream().flatMap(Optional::stream).toList();
          assertThat(
                  FuzzedInput.keys(input("a.txt", bytes).withBadRecords(action), settings, random))
              .isEqualTo(readable ? Optional.of(valid) : Optional.empty());
        });
  }

  private Input input(String name, byte[] bytes) {
    return Input.of(Cli.file(folder, name, bytes).toString());
  }

  private static List<String> scan(byte[] bytes, int limit) throws IOException {
    var scanner = new LineScanner(new ByteArrayInputStream(bytes), limit);
    List<String> lines = new ArrayList<>();
    for (KeyBatch batch = scanner.next(); batch != null; batch = scanner.next()) {
      lines.addAll(Batches.keys(batch));
    }
    return lines;
  }

  private static boolean isMissing(String line, ReadSettings settings) {
    return settings.integers() ? line.matches("\\s*+") : line.isEmpty();
  }

  private static boolean isUtf8(String line) {
    byte[] bytes = line.getBytes(ISO_8859_1);
    return Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
  }

  private static Optional<String> integer(String line) {
    return Optional.of(DECIMAL.matcher(line))
        .filter(Matcher::matches)
        .map(decimal -> new BigInteger(decimal.group(1) + "0" + decimal.group(2)))
        .filter(value -> value.bitLength() < Long.SIZE)
        .map(BigInteger::toString);
  }

  private static List<String> raw(byte[] bytes, int width) {
    List<String> values = new ArrayList<>();
    for (int start = 0; start + width <= bytes.length; start += width) {
      long value = 0;
      for (int i = 0; i < width; i++) {
        value |= (bytes[start + i] & 0xFFL) << (8 * i);
      }
      values.add(Long.toString(value));
    }
    return values;
  }
}

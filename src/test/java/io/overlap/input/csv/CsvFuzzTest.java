package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.Input;
import io.overlap.model.internal.Quoting;
import io.overlap.testing.Cli;
import io.overlap.testing.Fuzz;
import io.overlap.testing.FuzzedInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damaged CSV, against RFC 4180 written as a regular expression. */
class CsvFuzzTest {
  private static final byte[] SAMPLE =
      "ann,1\n\"b,o\",2\r\n\"say \"\"hi\"\"\",\n\n\"two\r\nlines\",\"\"\rx\"y,\"\n\"\n,7\nlast,8"
          .getBytes(ISO_8859_1);
  private static final Pattern CELL =
      Pattern.compile(
          "(?:\"(?<quoted>(?:[^\"]++|\"\")*+)(?<closed>\")?)?(?<plain>[^,\r\n]*+)(?<end>,|\r\n?|\n|\\z)");

  @TempDir Path folder;

  /** A record that is flawed or too long has no cells. */
  private record Line(long number, List<String> cells) {}

  @Test
  void recordsAreThoseOfTheGrammar() {
    Fuzz.rounds(
        300,
        random -> {
          byte[] bytes = Fuzz.mutate(SAMPLE, random);
          int limit = 1 + random.nextInt(8 << random.nextInt(16));
          assertThat(Fuzz.allocatingAtMost(Fuzz.MAX_BYTES, () -> read(bytes, limit)))
              .isEqualTo(parse(new String(bytes, ISO_8859_1), limit));
        });
  }

  @Test
  void aJobReadsTheRightCellsOrRefusesAMalformedFile() {
    String sound = new String(SAMPLE, ISO_8859_1);
    assertThat(FuzzedInput.keysOfSoundFile(input(sound), FuzzedInput.TEXT)).hasSize(6);
    Fuzz.rounds(
        10,
        random -> {
          String text = new String(Fuzz.mutate(SAMPLE, random), ISO_8859_1);
          List<List<String>> rows =
              parse(text, 1 << 20).stream().map(Line::cells).filter(row -> !isBlank(row)).toList();
          Optional<List<String>> keys = FuzzedInput.keys(input(text), FuzzedInput.TEXT, random);
          if (keys.isEmpty()) {
            assertThat(text.contains(" \"") || !rows.stream().allMatch(CsvFuzzTest::isSound))
                .as("a reason to refuse %s", text)
                .isTrue();
          } else {
            assertThat(rows).allMatch(row -> row.size() >= 2 && isEmptyFrom(2, row));
            assertThat(keys.get())
                .isEqualTo(rows.stream().map(row -> row.get(0)).filter(k -> !k.isEmpty()).toList());
          }
        });
  }

  @Test
  void aDamagedHeadIsUnderstoodOrRefused() {
    String sound = "\u00ef\u00bb\u00bfsep=;\nTitle\n\n\"id\";name;\n1;ann;\n2;\"b;o\";\n";
    Input input = Input.of(folder.resolve("a.csv").toString()).withKey("name");
    Cli.file(folder, "a.csv", sound.getBytes(ISO_8859_1));
    assertThat(FuzzedInput.keysOfSoundFile(input, FuzzedInput.TEXT)).containsExactly("ann", "b;o");
    var understood = new AtomicInteger();
    Fuzz.rounds(
        30,
        random -> {
          byte[] bytes = Fuzz.mutate(sound.getBytes(ISO_8859_1), random);
          Cli.file(folder, "a.csv", bytes);
          String text = new String(bytes, ISO_8859_1);
          Optional<List<String>> keys = FuzzedInput.keys(input, FuzzedInput.TEXT, random);
          if (keys.isPresent()) {
            String unquoted = text.replace("\"", "");
            assertThat(keys.get()).allMatch(key -> unquoted.contains(key.replace("\"", "")));
            if (text.endsWith(sound.substring(sound.indexOf("\n\"id")))) {
              assertThat(keys.get()).as("keys of %s", text).containsExactly("ann", "b;o");
              understood.incrementAndGet();
            }
          }
        });
    assertThat(understood).as("files read despite damage above the header").hasPositiveValue();
  }

  @Test
  void aRecordOfMillionsOfCellsIsRefusedInLittleMemory() throws Exception {
    String text = "ann,1\n" + ",".repeat(4 << 20) + "x\nbo,2\n";
    byte[] bytes = text.getBytes(ISO_8859_1);
    assertThat(Fuzz.allocatingAtMost(Fuzz.MAX_BYTES, () -> read(bytes, 16 << 20)))
        .extracting(line -> line.cells().size())
        .containsExactly(2, 0, 2);
    assertThat(Cli.fails(2, "union", input(text).location(), "--key=name"))
        .contains("a.csv, line 3: a record has more than 1,048,576 cells", "--bad-records skip");
  }

  private Input input(String rows) {
    Path file = Cli.file(folder, "a.csv", ("name,n\n" + rows).getBytes(ISO_8859_1));
    return Input.of(file.toString()).withKey("name").withEncoding(Input.RAW_BYTES);
  }

  private static boolean isSound(List<String> row) {
    return row.size() == 2 && row.get(0).length() <= FuzzedInput.MAX_KEY_BYTES;
  }

  private static boolean isBlank(List<String> row) {
    return row.size() == 1 ? row.get(0).matches("[ \t]*+") : !row.isEmpty() && isEmptyFrom(0, row);
  }

  private static boolean isEmptyFrom(int first, List<String> row) {
    return row.stream().skip(first).allMatch(String::isEmpty);
  }

  private static List<Line> read(byte[] bytes, int limit) throws IOException {
    var records =
        new CsvRecords(
            new ByteArrayInputStream(bytes), new CsvDialect(',', Quoting.RFC_4180), limit);
    List<Line> lines = new ArrayList<>();
    while (records.next()) {
      List<String> cells = new ArrayList<>();
      for (int i = 0; records.flaw() == null && i < records.cellCount(); i++) {
        cells.add(new String(records.cell(i).getBytes(), ISO_8859_1));
      }
      lines.add(new Line(records.line(), cells));
    }
    return lines;
  }

  private static List<Line> parse(String text, int limit) {
    List<Line> lines = new ArrayList<>();
    Matcher cell = CELL.matcher(text);
    long number = 1;
    for (int start = 0; start < text.length(); start = cell.end()) {
      List<String> cells = new ArrayList<>();
      boolean sound = true;
      while (cell.find()) {
        String quoted = cell.group("quoted");
        sound &= quoted == null || (cell.group("closed") != null && cell.group("plain").isEmpty());
        cells.add(quoted == null ? cell.group("plain") : quoted.replace("\"\"", "\""));
        if (!cell.group("end").equals(",")) {
          break;
        }
      }
      lines.add(new Line(number, sound && cell.start("end") - start <= limit ? cells : List.of()));
      number += text.substring(start, cell.end()).lines().count();
    }
    return lines;
  }
}

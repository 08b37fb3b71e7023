package io.overlap.input.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.input.text.LineRecords;
import io.overlap.spark.rows.SliceRow;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JsonSkimmerTest {
  private static final List<String> LINES =
      List.of(
          "{\"id\":\"a b\",\"n\":-12.50e+3}",
          " { \"x\" : [1, {\"id\": null}, [], \"\\\"\\u00e9\"] ,\t\"n\": true, \"id\" : 0 } ",
          "{\"n\":\"\",\"o\":{\"p\":{},\"q\":false},\"id\":\"longer than eight bytes, é\"}");
  private static final String DAMAGE = "{}[]\":,\\ \t0159-+.eEunidtN/\0\u001f";

  @Test
  void everyLineGivesWhatTheParserGives() {
    var random = new Random(1);
    JsonRows quick = rows(true);
    JsonRows parsed = rows(false);
    int skimmed = 0;
    for (int round = 0; round < 60_000; round++) {
      var line = new StringBuilder(LINES.get(round % LINES.size()));
      for (int edits = random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(line.length());
        String damage =
            random.nextInt(4) == 0
                ? ""
                : Character.toString(DAMAGE.charAt(random.nextInt(DAMAGE.length())));
        line.replace(at, at + random.nextInt(2), damage);
      }
      // What follows the line in its buffer would complete it, if it were read.
      byte[] bytes = (line + "\"}\"}\"}\"}").getBytes(UTF_8);
      int length = bytes.length - Long.BYTES;
      assertThat(outcome(quick, bytes, length))
          .as(line.toString())
          .isEqualTo(outcome(parsed, bytes, length));
      skimmed +=
          new JsonSkimmer(List.of("id", "n")).read(bytes, 0, length, new SliceRow(3)) ? 1 : 0;
    }
    assertThat(skimmed).isBetween(25_000, 45_000);
  }

  private static JsonRows rows(boolean skims) {
    return new JsonRows(
        List.of(List.of("id"), List.of("n")), List.of(), "", new SliceRow(3), skims);
  }

  private static String outcome(JsonRows rows, byte[] bytes, int length) {
    try {
      return String.valueOf(rows.parse(bytes, 0, length));
    } catch (LineRecords.BadLineException bad) {
      return "bad: " + bad.getMessage();
    }
  }
}

package io.overlap.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.overlap.model.Comparison;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Lays pages out in headless Chromium and measures them. The pages stay in target/pages. */
@EnabledIfSystemProperty(
    named = "chromium",
    matches = ".+",
    disabledReason = "It needs -Dchromium=COMMAND.")
class PageInBrowserTest {
  private static final String LONG_NAME =
      "audience_export_of_the_regional_marketing_team_".repeat(3);

  @TempDir Path folder;

  @Test
  void twoInputsAreDrawnToScale() throws Exception {
    var counts = Map.of(1, 3000L, 2, 400L, 3, 600L);
    JsonNode page = measure("two", Comparisons.of(List.of("march", "april"), counts, null));

    assertThat(page.at("/circles/0").asDouble() / page.at("/circles/1").asDouble())
        .isCloseTo(Math.sqrt(3.6), withinPercentage(2));
    assertThat(page.at("/bars/0").asDouble() / page.at("/bars/1").asDouble())
        .isCloseTo(5, withinPercentage(2));
    assertThat(page.get("text").asText()).contains("3,000", "16.67%", "J 15.00%");
    assertThat(page.get("samples")).isEmpty();
  }

  @Test
  void aRegionAMillionTimesSmallerCanBeSeen() throws Exception {
    var counts = Map.of(1, 9_000_000_000L, 2, 9_000L, 3, 1L);
    JsonNode page =
        measure("extreme", Comparisons.of(List.of(LONG_NAME + 1, LONG_NAME + 2), counts, null));

    assertThat(page.at("/circles/1").asDouble()).isGreaterThan(4);
    assertThat(page.at("/bars/2").asDouble()).isGreaterThan(4);
    assertThat(page.at("/bars/1").asDouble()).isGreaterThan(page.at("/bars/2").asDouble() + 50);
    assertThat(page.get("text").asText()).contains("too small to draw to scale", "9,000,000,000");
  }

  @Test
  void twelveInputsWithLongNamesFit() throws Exception {
    Map<Integer, Long> counts = new HashMap<>();
    for (int bits = 1; bits < 1 << 12; bits++) {
      counts.put(bits, 1 + (9_000_000_000L >> (3 * Integer.bitCount(bits))) / (1 + bits % 7));
    }
    List<String> names = IntStream.range(0, 12).mapToObj(i -> LONG_NAME + i + ".csv").toList();
    JsonNode page = measure("twelve", Comparisons.of(names, counts, null));

    assertThat(page.get("circles")).isEmpty();
    assertThat(page.get("bars")).hasSize(30);
    assertThat(page.get("text").asText()).contains(names).contains("4,065 more regions");
  }

  @Test
  void markupInNamesAndKeysIsShownAsText() throws Exception {
    List<String> keys = List.of("<script>alert(1)</script>", "  a &amp; b ", "x".repeat(256));
    List<String> names = List.of("</title><img src=x>", "\" onclick=\"x", "検索 'q'");
    JsonNode page = measure("markup", Comparisons.of(names, Map.of(7, 3L), keys));

    assertThat(page.get("samples")).extracting(JsonNode::asText).isEqualTo(keys);
    assertThat(page.get("text").asText()).contains(names);
  }

  /** Measures the page in a browser, and asserts that nothing in it runs, loads or overflows. */
  private JsonNode measure(String name, Comparison comparison) throws Exception {
    String html = Comparisons.page(comparison);
    Files.writeString(
        Files.createDirectories(Path.of("target/pages")).resolve(name + ".html"), html);
    Path frame = folder.resolve("frame.html");
    Files.writeString(
        frame,
        Files.readString(Path.of("src/test/resources/measure.html"))
            .replace("{page}", StringEscapeUtils.escapeHtml4(html)));
    String figures = StringUtils.substringBetween(dumpDom(frame), "<output>", "</output>");
    JsonNode page = new ObjectMapper().readTree(StringEscapeUtils.unescapeHtml4(figures));

    assertThat(page.get("active")).as("what runs or loads").isEmpty();
    assertThat(page.get("overflowing")).as("what is cut off, or scrolls sideways").isEmpty();
    return page;
  }

  private String dumpDom(Path file) throws IOException, InterruptedException {
    Path dom = folder.resolve("dom.html");
    Path log = folder.resolve("log.txt");
    Process chromium =
        new ProcessBuilder(
                System.getProperty("chromium"),
                "--headless",
                // Containers run as root, which the sandbox refuses.
                "--no-sandbox",
                "--disable-gpu",
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + folder.resolve("profile"),
                "--dump-dom",
                file.toUri().toString())
            .redirectOutput(dom.toFile())
            .redirectError(log.toFile())
            .start();
    try {
      assertThat(chromium.waitFor(2, TimeUnit.MINUTES)).as("Chromium ended").isTrue();
      assertThat(chromium.exitValue()).as("%s", Files.readString(log)).isZero();
    } finally {
      chromium.destroyForcibly();
    }
    return Files.readString(dom);
  }
}

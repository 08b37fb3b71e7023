package io.overlap.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.overlap.generator.Generator;
import io.overlap.generator.Preset;
import io.overlap.generator.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The benchmark's checks must be able to fail. */
class CheckTest {
  private final Generator generator =
      new Generator(Preset.QUERIES.workload().withRows(25_000).withOverlap(0.5));
  private final List<String> matches = keys(generator.intersect());
  private final String stranger = generator.subtract().key(0);

  @TempDir Path folder;

  @Test
  void exactKeysAreRightInAnyOrder() throws Exception {
    Collections.reverse(matches);
    assertThat(judge(Job.INTERSECT, matches).right()).isTrue();
  }

  @Test
  void theRightCountOfWrongKeysIsWrong() throws Exception {
    matches.set(0, stranger);
    assertThat(judge(Job.INTERSECT, matches).right()).isFalse();
  }

  @Test
  void anApproximateResultMayHoldMoreButNotLess() throws Exception {
    matches.add(stranger);
    assertThat(judge(Job.APPROX, matches))
        .isEqualTo(new Check.Verdict(true, "10,001, every true match, 0.010% false positives"));
    matches.add(stranger);
    assertThat(judge(Job.APPROX, matches).text()).isEqualTo("a key is listed twice");
    assertThat(judge(Job.APPROX, matches.subList(2, 10_001)))
        .isEqualTo(new Check.Verdict(false, "2 true matches are missing"));
  }

  @Test
  void sortedKeysMustBeInByteOrder() throws Exception {
    List<String> union = keys(generator.union());
    union.sort(Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned));
    assertThat(judge(Job.UNION_SORT, union).right()).isTrue();
    Collections.swap(union, 100, 101);
    Check.Verdict swapped = judge(Job.UNION_SORT, union);
    assertThat(swapped.right()).isFalse();
    assertThat(swapped.text()).endsWith("lines out of order: 1");
  }

  @Test
  void csvRowsNeedTheirHeaderAndEveryCell() throws Exception {
    LineFiles.write(generator.side(0), InputFormat.CSV, folder.resolve("input"));
    List<String> rows = new ArrayList<>(Files.readAllLines(folder.resolve("input/part-00000.csv")));
    Set<String> listed = new HashSet<>(keys(generator.side(1)));
    rows.removeIf(row -> listed.contains(row.substring(0, row.indexOf(','))));
    assertThat(judge(Job.SUBTRACT_ROWS_CSV, rows).right()).isTrue();
    assertThat(judge(Job.SUBTRACT_ROWS_CSV, rows.subList(1, rows.size())).right()).isFalse();
    rows.set(1, rows.get(1) + "1");
    assertThat(judge(Job.SUBTRACT_ROWS_CSV, rows).right()).isFalse();
  }

  @Test
  void regionsMustAllMatch() throws Exception {
    assertThat(judge(Job.COMPARE, List.of("3 10000", "1 10000", "2 10000")).right()).isTrue();
    assertThat(judge(Job.COMPARE, List.of("3 10000", "1 10000", "2 9999")).right()).isFalse();
  }

  @Test
  void splittingMustKeepToItsBudget() throws Exception {
    String report = "{\"buckets\": {\"split\": 1, \"maxDepth\": 2, \"peakTaskMemoryBytes\": %d}}";
    ObjectMapper json = new ObjectMapper();
    assertThat(Check.splitting(json.readTree(report.formatted(5 << 20))).right()).isTrue();
    assertThat(Check.splitting(json.readTree(report.formatted((5 << 20) + 1))).right()).isFalse();
  }

  private Check.Verdict judge(Job job, List<String> lines) throws IOException, SQLException {
    Trial trial = new Trial(job, folder, folder, "1g");
    Files.write(Files.createDirectories(trial.result()).resolve("part-0.txt"), lines);
    return new Check(generator).judge(Tool.SPARK, trial);
  }

  private static List<String> keys(Rows rows) {
    return new ArrayList<>(LongStream.range(0, rows.count()).mapToObj(rows::key).toList());
  }
}

package io.overlap.bench;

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
import java.util.Collections;
import java.util.List;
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

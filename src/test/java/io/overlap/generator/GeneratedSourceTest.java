package io.overlap.generator;

import static io.overlap.testing.Scans.keys;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.input.Scan;
import io.overlap.input.records.KeySource;
import io.overlap.model.Input;
import io.overlap.spark.Run;
import io.overlap.testing.Scans;
import io.overlap.testing.TestSpark;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GeneratedSourceTest {
  @ParameterizedTest
  @EnumSource(names = {"QUERIES", "URLS", "RANDOM64"})
  void splitsHoldTheKeysInOrder(Keys kind) {
    Rows rows = new Generator(Workload.of(kind).withRows(5000)).side(1);
    try (Run run = new Run(TestSpark.session())) {
      Scan scan = scan(run, rows, rows.estimatedTextBytes() / 3 + 1);
      assertThat(scan.keys().getNumPartitions()).isEqualTo(3);
      assertThat(keys(scan)).isEqualTo(GeneratorTest.keys(rows));
      assertThat(scan.counts().rows).isEqualTo(5000);
      assertThat(scan.source().key().isInteger()).isEqualTo(kind == Keys.RANDOM64);
    }
  }

  @Test
  void integersComeAsValuesToo() {
    Rows rows = new Generator(Workload.of(Keys.INTEGERS).withRows(5000)).side(0);
    try (Run run = new Run(TestSpark.session())) {
      assertThat(Scans.values(scan(run, rows, 20_000).values()))
          .isEqualTo(GeneratorTest.values(rows.part(0, 1)));
    }
  }

  @Test
  void noRowsAreOneEmptySplit() {
    Rows none = new Generator(Workload.of(Keys.QUERIES).withOverlap(0)).intersect();
    try (Run run = new Run(TestSpark.session())) {
      assertThat(keys(scan(run, none, 1000))).isEmpty();
    }
  }

  private static Scan scan(Run run, Rows rows, long splitBytes) {
    return Scans.of(
        run, Input.attached(rows.name(), (Function<Run, KeySource>) rows::source), splitBytes);
  }
}

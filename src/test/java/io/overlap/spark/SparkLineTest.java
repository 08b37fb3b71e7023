package io.overlap.spark;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SparkLineTest {
  private final SparkLine three = new SparkLine("3.5.10", "2.12");
  private final SparkLine four = new SparkLine("4.3.0", "2.13");

  @Test
  void aJarRunsOnEveryReleaseOfItsLine() {
    assertThatCode(
            () -> {
              three.checkRunsOn(new SparkLine("3.5.6-amzn-1", "2.12"));
              four.checkRunsOn(new SparkLine("4.0.0", "2.13"));
            })
        .doesNotThrowAnyException();
  }

  @Test
  void anyOtherSparkGetsTheWayOut() {
    assertThatThrownBy(() -> four.checkRunsOn(three))
        .hasMessage(
            "This jar is for Spark 4 with Scala 2.13, and this is Spark 3.5.10 with Scala 2.12."
                + " Use overlap-spark3.jar, which 'mvn -Pspark3 package' builds.");
    assertThatThrownBy(() -> three.checkRunsOn(four)).hasMessageContaining("Use overlap.jar");
    assertThatThrownBy(() -> three.checkRunsOn(new SparkLine("3.5.1", "2.13")))
        .hasMessageContaining("-Pspark3 -Dscala.binary.version=2.13");
    assertThatThrownBy(() -> three.checkRunsOn(new SparkLine("3.4.4", "2.12")))
        .hasMessageEndingWith("Overlap runs on Spark 3.5 and 4.");
  }

  @Test
  void onlySparkFourRunsOnANewJava() {
    assertThatCode(
            () -> {
              three.checkRunsOnJava(17);
              four.checkRunsOnJava(25);
            })
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> three.checkRunsOnJava(25))
        .hasMessageStartingWith("Spark 3.5.10 does not run on Java 25. Set JAVA_HOME to Java 17");
  }
}

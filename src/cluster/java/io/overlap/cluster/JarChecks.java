package io.overlap.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class JarChecks {
  @ParameterizedTest
  @EnumSource
  void holdsNothingThatCouldClashWithACluster(Spark spark) throws Exception {
    try (var jar = new JarFile(spark.jar().toFile())) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
          .contains("io/overlap/shaded/roaringbitmap/RoaringBitmap.class")
          .allMatch(name -> name.matches("io/overlap/.*|META-INF/.*(?<!\\.class)"));
    }
  }

  @ParameterizedTest
  @CsvSource({"FOUR, THREE", "THREE, FOUR"})
  void theWrongJarNamesTheRightOne(Spark running, Spark builtFor) throws Exception {
    Path folder = Child.folder("wrong-jar");
    try (Child submit =
        new Submit(running, "local", folder).withJar(builtFor.jar()).command("union", "a")) {
      assertThat(submit.exitCode()).as(submit::tail).isEqualTo(2);
      assertThat(submit.log())
          .contains("This jar is for Spark", "Use " + running.jar().getFileName())
          .doesNotContain("\tat ");
    }
  }
}

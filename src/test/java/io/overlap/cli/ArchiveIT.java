package io.overlap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** The archive that {@code mvn package} makes, unpacked far from the checkout. */
@Timeout(600)
@EnabledIf(value = "isBuilt", disabledReason = "-Dquick makes no archive")
class ArchiveIT {
  @TempDir static Path folder;

  static boolean isBuilt() {
    return System.getProperty("quick") == null;
  }

  @BeforeAll
  static void unpack() throws Exception {
    Files.createSymbolicLink(folder.resolve("built"), Path.of("target").toAbsolutePath());
    Shell ran =
        Shell.run(
            folder,
            """
            mkdir 'my tools' && tar -xzf built/overlap-*-spark4.tar.gz -C 'my tools' --strip-components 1
            rm built && ln -s 'my tools/bin/overlap' overlap
            """);
    assertThat(ran.err()).isEmpty();
  }

  @Test
  void runsTheMainJobThroughALink() throws Exception {
    Shell ran = Shell.run(folder, "./overlap intersect 'my tools'/samples/{a,b}.txt --sort");

    assertThat(ran.out()).as(ran.err()).isEqualTo("café near me\ntrain times\nweather tomorrow\n");
    assertThat(folder.resolve("cache/overlap")).isDirectoryContaining("glob:**.jsa");
  }

  @Test
  void completesCommandsAndOptions() throws Exception {
    Shell ran =
        Shell.run(
            folder,
            """
            source 'my tools/conf/overlap-completion.bash'
            compopt() { [[ $1 != +o ]] || echo "no file names"; }
            press_tab() {
              COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
              _complete_overlap
              echo "${COMPREPLY[*]}"
            }
            press_tab overlap inter
            press_tab overlap bloom build --expec
            """);

    assertThat(ran.out()).as(ran.err()).isEqualTo("intersect\n--expected-keys\n");
  }

  @Test
  void givesNoticeOfItsLibraries() {
    assertThat(folder.resolve("my tools/notices/THIRD-PARTY.txt"))
        .content()
        .contains("picocli", "hash4j", "RoaringBitmap", "spark-core", "hadoop-client")
        .doesNotContain("junit");
    assertThat(folder.resolve("my tools/notices/spark/META-INF/LICENSE"))
        .content()
        .contains("Apache License");
  }
}

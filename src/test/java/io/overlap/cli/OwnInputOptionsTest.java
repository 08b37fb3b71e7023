package io.overlap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.testing.Cli;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The forms such as {@code --input3-key}, which apply to one input. */
class OwnInputOptionsTest {
  private static final List<String> FORMS =
      List.of(
          "--input1-key=email",
          "--input1-normalize=trim",
          "--input2-format=jsonl",
          "--input2-key=user.mail",
          "--input2-normalize=lower",
          "--input3-format=csv",
          "--input3-no-header",
          "--input3-delimiter=;",
          "--input3-key-expr=concat(c2, '@', c3)");

  @TempDir Path folder;
  private Path table;
  private Path events;
  private Path parts;

  @BeforeEach
  void writeThreeForms() {
    table = Cli.file(folder, "a.csv", "id,email\n1, a@x\n2,b@x \n3,c@x\n4,d@x\n");
    events =
        Cli.file(folder, "b", "{\"user\":{\"mail\":\"A@X\"}}\n{\"user\":{\"mail\":\"B@X\"}}\n");
    parts = Cli.file(folder, "c", "7;a;x\n8;c;x\n9;e;x\n");
  }

  @Test
  void eachInputHasItsOwnFormatKeyAndNormalization() {
    assertThat(Cli.ok("intersect", table, events, "--with", parts, FORMS).lines())
        .containsExactly("a@x");
    assertThat(Cli.ok("subtract", table, events, "--with", parts, FORMS, "--rows").lines())
        .containsExactly("id,email", "4,d@x");
    assertThat(Cli.ok("union", table, events, parts, FORMS, "--sort").lines())
        .containsExactly("a@x", "b@x", "c@x", "d@x", "e@x");
    assertThat(Cli.ok("compare", table, events, "--with", parts, FORMS).out())
        .contains("1  20.00%  a.csv + b + c", "1  20.00%  c only");
  }

  @Test
  void anInputsFormReplacesItsSidesWhichReplacesThePlainOne() {
    Path spelled = Cli.file(folder, "d.txt", " Q\n");
    Cli ran =
        Cli.ok(
            List.of("union", spelled, spelled, spelled, "--sort", "--normalize=trim"),
            List.of("--right-normalize=lower", "--input3-normalize=none"));
    assertThat(ran.out()).isEqualTo(" Q\n q\nQ\n");
  }

  @Test
  void theFormsMayStandInAFileAndDecideWhetherAJobIsSkipped() {
    Path spelled = Cli.file(folder, "d.txt", " Q\n");
    Path out = folder.resolve("out.txt");
    List<Object> job = List.of("union", spelled, "-o", out, "--skip-existing", "--overwrite");

    Cli.ok(job, "@" + Cli.file(folder, "args", "--input1-normalize trim"));
    assertThat(out).hasContent("Q");
    Cli.ok(job, "--input1-normalize", "trim,lower");
    assertThat(out).hasContent("q");
  }

  @Test
  void aFormForNoInputIsRefused() {
    assertThat(Cli.fails(2, "intersect", table, events, "--input3-key", "id"))
        .contains("--input3-key is for input 3, and the command has 2 inputs.");
    assertThat(Cli.fails(2, "union", table, "--input0-key", "id"))
        .contains("has no option --input0-key");
    assertThat(Cli.fails(2, "union", table, "--input1-key", "id", "--input1-key-expr", "id"))
        .contains("--input1-key and --input1-key-expr both give the key");
  }
}

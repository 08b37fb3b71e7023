package io.overlap.job;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.api.Overlap;
import io.overlap.model.DiffFigures;
import io.overlap.model.DiffOptions;
import io.overlap.model.Input;
import io.overlap.model.Output;
import io.overlap.model.Tolerance;
import io.overlap.testing.Cli;
import io.overlap.testing.Tables;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiffOptionsTest {
  @TempDir Path folder;

  @Test
  void toleranceAgreesWithIntegerArithmetic() {
    var random = new Random(1);
    var old = new StringBuilder("id,a,b\n");
    var next = new StringBuilder("id,a,b\n");
    List<String> cells = new ArrayList<>(List.of("id,column,before,after"));
    int rows = 5000;
    for (int id = 0; id < rows; id++) {
      int a = random.nextInt(2000) - 1000;
      int b = random.nextInt(2000) - 1000;
      int newA = a + random.nextInt(9) - 4;
      int newB = b + random.nextInt(25) - 12;
      old.append("%d,%s,%d\n".formatted(id, cents(a), b));
      next.append("%d,%s,%d.0\n".formatted(id, cents(newA), newB));
      if (Math.abs(a - newA) > 3) {
        cells.add("%d,a,%s,%s".formatted(id, cents(a), cents(newA)));
      }
      if (Math.abs(b - newB) > 1
          && 100 * Math.abs(b - newB) > Math.max(Math.abs(b), Math.abs(newB))) {
        cells.add("%d,b,%d,%d.0".formatted(id, b, newB));
      }
    }
    long changed = cells.stream().skip(1).map(cell -> cell.split(",", -1)[0]).distinct().count();
    Path report = folder.resolve("report.json");

    Cli ran =
        ok(
            "diff",
            file(folder, "old.csv", old.toString()),
            file(folder, "new.csv", next.toString()),
            List.of("--key", "id", "--cells", "--report", report, "--samples", 30),
            List.of("--tolerance", "0.03", "--tolerance", "b=1%", "--tolerance", "b=1"),
            List.of("--bucket-memory", "64k", "--buckets", 80));

    assertThat(ran.lines()).containsExactlyInAnyOrderElementsOf(cells);
    assertThat(Cli.json(report).at("/diff/changed").asLong()).isEqualTo(changed);
    assertThat(Cli.json(report).at("/diff/unchanged").asLong()).isEqualTo(rows - changed);
    assertThat(Cli.json(report).at("/diff/samples")).hasSize(30);
  }

  @Test
  void optionsReachNestedFieldsWhateverTheFormat() {
    Path old =
        Tables.parquet(
            folder.resolve("o.parquet"),
            "select id, array(named_struct('price', 1.0d, 'seen', 1, 'tag', 'x')) items from range(3)");
    List<String> items =
        List.of(
            "[{'price':1.1,'seen':2,'tag':' X'}]",
            "[{'price':1.2,'seen':2,'tag':'x'}]",
            "[{'price':1.0,'seen':2,'tag':'x','more':1}]");
    var json = new StringBuilder();
    var csv = new StringBuilder("id,items\n");
    for (int id = 0; id < items.size(); id++) {
      json.append("{'id':%d,'items':%s}\n".formatted(id, items.get(id)).replace('\'', '"'));
      csv.append("%d,\"%s\"\n".formatted(id, items.get(id).replace("'", "\"\"")));
    }
    for (Path next :
        List.of(file(folder, "n.jsonl", json.toString()), file(folder, "n.csv", csv.toString()))) {
      List<Object> diff = List.of("diff", old, next, "--key", "id", "--cells", "--sort");
      assertThat(
              changedKeys(
                  diff,
                  List.of("--ignore", "items.SEEN", "--tolerance", "items.price=0.1"),
                  List.of("--normalize-values", "trim,lower")))
          .containsExactly("1", "2");
      assertThat(changedKeys(diff, "--columns", "items.tag")).containsExactly("0");
      assertThat(fails(2, diff, "--ignore", "items.sen")).contains("\"items.seen\"");
    }
  }

  @Test
  void renamedColumnsPairAndMayBeTheKey() {
    Path old = file(folder, "o.csv", "id,name,city\n1,Ann,Oslo\nA,Bo,Rome\n");
    Path next = file(folder, "n.csv", "no,name,full,city\n1,x,Anna,Lima\na,y,Bo,Rome\n");
    List<Object> diff = List.of("diff", old, next, "--rename", "id=no", "--rename", "name=full");
    for (String key : List.of("id", "no")) {
      assertThat(ok(diff, "--key", key, "--ignore", "name", "--normalize-values", "lower").out())
          .isEqualTo("change,id,name,city\nbefore,1,ann,oslo\nafter,1,anna,lima\n");
    }
    assertThat(ok(diff, "--key", "id", "--normalize", "lower", "--columns", "full").out())
        .isEqualTo("change,id,name\nbefore,1,Ann\nafter,1,Anna\n");
    assertThat(fails(2, diff, "--key", "id")).contains("n.csv has \"name\"");
    Path inS = file(folder, "s.jsonl", "{\"s\":{\"id\":1}}\n");
    Path inZ = file(folder, "z.jsonl", "{\"z\":{\"id\":1}}\n");
    assertThat(ok("diff", inS, inZ, "--rename", "s=z", "--key", "z.id").err())
        .contains("1 unchanged");
  }

  @Test
  void mistakesAreRefusedWithTheRealColumns() {
    Path table = Tables.parquet(folder.resolve("t.parquet"), "select 1 id, 2 price, true paid");
    List<Object> diff = List.of("diff", table, table, "--key", "id");
    for (List<String> option :
        List.of(
            List.of("--columns", "prize"),
            List.of("--ignore", "price.net"),
            List.of("--tolerance", "prize=1"),
            List.of("--rename", "prize=price"),
            List.of("--rename", "price=prize"))) {
      assertThat(fails(2, diff, option)).contains(option.get(0), "\"id\", \"price\", \"paid\"");
    }
    assertThat(fails(2, diff, "--tolerance", "paid=1")).contains("is boolean");
    assertThat(fails(2, diff, "--tolerance", "0,5")).contains("takes a number");
    assertThat(fails(2, diff, "--tolerance=-1")).contains("takes a number");
    assertThat(fails(2, diff, "--rename", "price")).contains("OLD=NEW");
    assertThat(fails(2, diff, "--normalize-values", "md5")).contains("trim, lower and nfc");
    assertThat(fails(2, "diff", table, table, "--tolerance", 1)).contains("Name it with --key");
    assertThat(fails(2, "diff", table, table, "--cells")).contains("Name it with --key");
  }

  @Test
  void aFailedCheckExplainsItselfAndOnlySamplesPutValuesInFiles() throws IOException {
    String same = "same ".repeat(100);
    Path old =
        file(folder, "o.csv", "id,name,note\nk1,Ann,%sold\nk2,Bo,\nk3,Cy,\n".formatted(same));
    Path next =
        file(folder, "n.csv", "id,name,note\nk1,<Anna>,%snew\nk2,,\nk4,Di,\n".formatted(same));
    Path page = folder.resolve("diff.html");
    Path report = folder.resolve("report.json");
    Path out = folder.resolve("out");
    List<Object> diff =
        List.of("diff", old, next, "--key", "id", "--html", page, "--report", report, "-o", out);

    assertThat(fails(3, diff, "--max-result", 0))
        .contains(
            "  name: Ann became <Anna> at key k1\n",
            "  note: ...same same same same old became ...same same same same new at key");
    assertThat(out).doesNotExist();
    assertThat(Files.readString(page))
        .contains("differ in 4 rows", "--max-result", "<th>note</th>");
    assertThat(Files.readString(page) + Files.readString(report))
        .doesNotContain("Ann", "k1", "k3", "same");

    ok(diff, "--samples", 1);
    assertThat(Files.readString(page))
        .contains(
            "<del><span>Ann</span></del><ins><span>&lt;Anna&gt;</span></ins>",
            ">Cy<",
            ">Di<",
            "1 of 2.")
        .doesNotContain("k2");
    assertThat(Cli.json(report).at("/diff/samples").findValuesAsText("key"))
        .containsExactly("k1", "k4", "k3");
    assertThat(fails(2, "diff", old, next, "--html", file(folder, "mine.html", "<p>")))
        .contains("not an earlier page");
  }

  @Test
  void javaTakesTheSameOptions() {
    Input old = Overlap.input("old", Tables.sql("select id, 1.0d v, 0 x from range(3)"));
    Input next = Overlap.input("new", Tables.sql("select id, 1 + id / 10 w, 1 x from range(3)"));
    DiffFigures diff =
        Overlap.on(TestSpark.session())
            .diff(
                old.withKey(List.of("id")),
                next,
                DiffOptions.defaults()
                    .withRename("v", "w")
                    .withColumns(List.of("v"))
                    .withTolerance(Tolerance.absolute(new BigDecimal("0.1"))))
            .writeTo(Output.countOnly())
            .diff();
    assertThat(diff.unchanged()).isEqualTo(2);
    assertThat(diff.columns().get(1).example().cells())
        .containsExactly(new DiffFigures.Cell(1, "1.0", "1.2", true));
  }

  private static List<String> changedKeys(Object... command) {
    return ok(command).lines().stream().skip(1).map(line -> line.split(",", -1)[0]).toList();
  }

  private static BigDecimal cents(int cents) {
    return BigDecimal.valueOf(cents, 2);
  }
}

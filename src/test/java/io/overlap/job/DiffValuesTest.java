package io.overlap.job;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.api.Overlap;
import io.overlap.model.Input;
import io.overlap.spark.rows.TextType;
import io.overlap.testing.Tables;
import io.overlap.testing.TestSpark;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When two values are equal, for {@code diff} and for {@code dedupe} with no key. */
class DiffValuesTest {
  @TempDir Path folder;

  @Test
  void textIsReadAsTheOtherTablesType() {
    // A value, text that equals it, and text that does not.
    List<List<String>> spellings =
        List.of(
            List.of("true", "t", "f"),
            List.of("false", "0", "2"),
            List.of("true", "\u0001", "\u0000"),
            List.of("date'2025-01-01'", "2025", "2026"),
            List.of("7", "7.0", "007"),
            List.of("7", "7e0", "7.9"),
            List.of("0.25", ".25", "+.25"),
            List.of("0.1d", "0.10000000000000001", "0.10000000000000002"),
            List.of("9007199254740992d", "9.007199254740992E15", "9007199254740993"),
            List.of("2e23d", "1.9999999999999998E23", "1.9999999999999995E23"),
            List.of("0.1f", "0.10000000149011612", "0.1000001"),
            List.of("cast(null as int)", "\\N", "0"),
            List.of("cast(null as date)", "NULL", "none"),
            List.of("date'2025-03-04'", "2025-03-04 00:00:00", "2025-03-04 00:00:01"),
            List.of("timestamp'2025-03-04 00:00:00Z'", "2025-03-04", "2025-03"),
            List.of("timestamp'2025-03-04 05:06:07Z'", "2025-03-04 05:06:07 UTC", "05:06:07"),
            List.of("timestamp'2025-03-04 05:06:07Z'", "2025-03-03 21:06:07.000 -0800", "x"),
            List.of("timestamp'1970-01-01 09:00:00Z'", "09:00:00", "09:00:00.0000001"),
            List.of("x'00ff'", "\\x00ff", "00fe"),
            List.of("x'00ff'", "AP8=", "AP4="),
            List.of("cast('00ff' as binary)", "0x30306666", "00ff"),
            List.of("array(1, null)", "{1,NULL}", "{1}"),
            List.of(
                "array(array('a \"b\"', 'NULL'))", "{{\"a \\\"b\\\"\",\"NULL\"}}", "{{a,NULL}}"),
            List.of(
                "named_struct('b', 1.5, 'a', 'x')", "{\"A\": \"x\", \"b\": 1.50}", "{\"b\":1.5}"),
            List.of("map(1, 'x')", "{\"1\":\"x\"}", "{\"1\":\"x\",\"2\":null}"));
    List<Integer> all = IntStream.range(0, spellings.size()).boxed().toList();
    Path typed =
        Tables.parquet(
            folder.resolve("t.parquet"),
            all.stream()
                .map(i -> spellings.get(i).get(0) + " v" + i)
                .collect(Collectors.joining(", ", "select id, ", " from range(1, 3)")));
    var text = new StringBuilder("id");
    all.forEach(i -> text.append(",v").append(i));
    for (int id : List.of(1, 2)) {
      text.append("\n").append(id);
      spellings.forEach(one -> text.append(",\"" + one.get(id).replace("\"", "\"\"") + "\""));
    }

    assertThat(
            ok("diff", typed, file(folder, "t.csv", text + "\n"), "--key", "id", "--cells").lines())
        .map(line -> line.replaceFirst("(.*?,.*?),.*", "$1"))
        .containsExactlyElementsOf(
            IntStream.range(-1, all.size())
                .mapToObj(i -> i < 0 ? "id,column" : "2,v" + i)
                .toList());
  }

  @Test
  void keysOfOtherTypesPair() {
    var typed =
        Tables.sql(
                "select 'a0000000-0000-4000-8000-00000000000a' u, date'2025-03-04' d, '09:00:00' t, 1 v")
            .withMetadata("u", TextType.UUID.metadata())
            .withMetadata("t", TextType.TIME.metadata());
    Path text =
        file(
            folder,
            "t.csv",
            "u,d,t,v\nA0000000-0000-4000-8000-00000000000A,2025-03-04 00:00:00,09:00:00.000,2\n");
    try (var diff =
        Overlap.on(TestSpark.session())
            .diff(
                Overlap.input("old", typed),
                Input.of(text.toString()).withKey(List.of("u", "d", "t")))
            .toDataset()) {
      assertThat(Tables.lines(diff.dataset()))
          .containsExactly(
              "before,a0000000-0000-4000-8000-00000000000a,2025-03-04,09:00:00,1",
              "after,a0000000-0000-4000-8000-00000000000a,2025-03-04,09:00:00,2");
    }
    var bytes = Tables.sql("select x'a000000000004000800000000000000a' u");
    Input uuid = Overlap.input("old", typed.select("u")).withKey("u");
    assertThat(Overlap.on(TestSpark.session()).diff(uuid, Overlap.input("new", bytes)).count())
        .isZero();
    Path day = Tables.parquet(folder.resolve("d.parquet"), "select date'2025-03-04' k");
    Path time =
        Tables.parquet(folder.resolve("t.parquet"), "select timestamp'2025-03-04 00:00:00Z' k");
    assertThat(ok("diff", day, time, "--key", "k").err()).contains("1 unchanged");
  }

  @Test
  void aJsonValuesOwnTypeCountsWhateverOtherRowsHold() {
    // An old value, a new one, and whether they are equal.
    List<List<String>> pairs =
        List.of(
            List.of("5", "'5'", "differs"),
            List.of("true", "'true'", "differs"),
            List.of("1.0", "1.00", "equal"),
            List.of("1e400", "10e399", "equal"),
            List.of("'1.0'", "'1.00'", "differs"),
            List.of("{'a':1,'b':2}", "{'b':2,'a':1,'c':null}", "equal"),
            List.of("{'a':1}", "{'A':1}", "differs"),
            List.of("{'a':1}", "'{\\'a\\':1}'", "differs"),
            List.of("null", "{'a':1}", "differs"),
            List.of("null", "{}", "differs"),
            List.of("[]", "[{'k':1}]", "differs"),
            List.of("[1,'x']", "[1.0,'x']", "equal"));
    List<String> differing =
        IntStream.range(0, pairs.size())
            .filter(i -> pairs.get(i).get(2).equals("differs"))
            .mapToObj(i -> "v" + i)
            .toList();
    for (String elsewhere : List.of("null", "NaN", "'x'")) {
      List<Path> tables =
          IntStream.range(0, 2)
              .mapToObj(
                  side -> {
                    var first = new StringBuilder("{'id':1");
                    var second = new StringBuilder("{'id':2");
                    for (int i = 0; i < pairs.size(); i++) {
                      first.append(",'v%d':%s".formatted(i, pairs.get(i).get(side)));
                      second.append(",'v%d':%s".formatted(i, elsewhere));
                    }
                    return json(side + ".jsonl", first + "}", second + "}");
                  })
              .toList();
      assertThat(ok("diff", tables, "--key", "id", "--cells").lines().stream().skip(1))
          .as(elsewhere)
          .map(line -> line.split(",", -1)[1])
          .containsExactlyElementsOf(differing);
    }
  }

  @Test
  void jsonKeepsItsTypesInTheResultAndAnAbsentFieldIsNull() {
    Path old = json("o.jsonl", "{'id':1,'v':5,'w':5}", "{'id':2,'v':6}");
    Path next = json("n.jsonl", "{'id':1,'v':1.5,'w':'5','tel':'x'}", "{'id':2,'v':6,'w':null}");
    assertThat(
            ok("diff", old, next, "--key", "id", "--output-format", "jsonl", "--where", "id > 0")
                .out()
                .replace('"', '\''))
        .isEqualTo(
            """
            {'change':'before','id':1,'v':5.0,'w':5,'tel':null}
            {'change':'after','id':1,'v':1.5,'w':'5','tel':'x'}
            """);
    Path typed = Tables.parquet(folder.resolve("t.parquet"), "select 1 id, 5 v");
    assertThat(fails(2, "diff", typed, old)).contains("o.jsonl has \"w\"");
  }

  @Test
  void textIsReadAsTheTypeOfEachJsonValue() {
    Path mixed =
        json(
            "m.jsonl",
            "{'id':1,'v':1.5}",
            "{'id':2,'v':'5'}",
            "{'id':3,'v':true}",
            "{'id':4,'v':'1.5'}",
            "{'id':5,'v':'x'}");
    Path text = file(folder, "t.csv", "id,v\n1,1.50\n2,5\n3,t\n4,1.50\n5,\"\"\"x\"\"\"\n");
    assertThat(ok("diff", mixed, text, "--key", "id", "--cells", "--sort").lines())
        .map(line -> line.split(",", -1)[0])
        .containsExactly("id", "4", "5");
  }

  @Test
  void nullDiffersFromTheEmptyStringOnceTextSaysHowItWritesNull() {
    Path text = file(folder, "t.csv", "id,v\n1,\"\"\n2,\n");
    Path typed =
        Tables.parquet(
            folder.resolve("t.parquet"), "select * from values (1, null), (2, '') t(id, v)");
    assertThat(ok("diff", text, typed, "--key", "id").err())
        .contains("2 unchanged", "Null and the empty string were taken as equal");
    assertThat(ok("diff", text, typed, "--key", "id", "--null", "").err())
        .contains("2 changed")
        .doesNotContain("taken as equal");
  }

  @Test
  void dedupeWithNoKeyKeepsTheRowsThatDiffTellsApart() {
    Path first = json("a.jsonl", "{'a':1}");
    Path second =
        json(
            "b.jsonl",
            "{'a':1,'b':2}",
            "{'a':1,'b':3}",
            " {'b':2.0,'a':1}",
            "{'a':'1'}",
            "{}",
            "{'a':null}");
    assertThat(ok("dedupe", first, second).out().replace('"', '\''))
        .isEqualTo("{'a':1}\n{'a':1,'b':2}\n{'a':1,'b':3}\n{'a':'1'}\n{}\n");

    Path typed =
        Tables.parquet(
            folder.resolve("t.parquet"),
            """
            select * from values (10d, '', map(1, 2, 3, 4)), (10d, null, map(1, 2, 3, 4)),
              (10d, '', map(3, 4, 1, 2)), (9d, '', null), (0d, '', null), (-0d, '', null),
              (null, null, null), (null, null, null) t(d, s, m)""");
    assertThat(ok("dedupe", typed, "--sort").out().replace("\"", ""))
        .isEqualTo("d,s,m\n,,\n0.0,,\n9.0,,\n10.0,,{1:2,3:4}\n10.0,,{1:2,3:4}\n");
    Path column =
        Tables.parquet(
            folder.resolve("c.parquet"), "select explode(array(10, null, 9, null, 9)) n");
    assertThat(ok("dedupe", column, "--sort", "--output-format", "jsonl").lines())
        .containsExactly("{\"n\":null}", "{\"n\":9}", "{\"n\":10}");

    Path text = file(folder, "t.csv", "id,v\n1,\"\"\n1,\n");
    assertThat(ok("dedupe", text, "--count").out()).isEqualTo("1\n");
    assertThat(ok("dedupe", text, "--count", "--null", "").out()).isEqualTo("2\n");
  }

  @Test
  void aTypedIntegerEqualsOnlyTheDoubleThatHoldsIt() {
    String rows =
        "select id, cast(n as %s) n from values (1, 1152921504606846976), (2, 1152921504606847000) t(id, n)";
    Path exact = Tables.parquet(folder.resolve("l.parquet"), rows.formatted("bigint"));
    Path rounded = Tables.parquet(folder.resolve("d.parquet"), rows.formatted("double"));
    assertThat(ok("diff", exact, rounded, "--key", "id").err()).contains("1 changed", "at key 2");
  }

  @Test
  void aRowOfNullsInCsvIsARowOnceNullIsStated() {
    Path blank = file(folder, "blank.csv", "a\nx\n\ny\n");
    Path without = file(folder, "without.csv", "a\nx\ny\n");
    assertThat(ok("diff", blank, without, "--null", "").err()).contains("1 removed");
    assertThat(ok("diff", blank, without).err()).contains("Left out 1 blank line");
    assertThat(ok("dedupe", blank, "--null", "").out()).isEqualTo("a\nx\n\ny\n");
    assertThat(ok("dedupe", blank, "--null", "", "--key", "a").out()).isEqualTo("a\nx\n\ny\n");
    Path commas = file(folder, "commas.csv", "a,b\n1,x\n,\n\n");
    assertThat(ok("diff", commas, file(folder, "one.csv", "a,b\n1,x\n"), "--null", "").lines())
        .containsExactly("change,a,b", "removed,,");
  }

  @Test
  void columnsThatOnlySomeFilesOrRecordsHaveLoseNothing() {
    Tables.parquet(folder.resolve("grown/1.parquet"), "select 1 a");
    Tables.parquet(folder.resolve("grown/2.parquet"), "select 1 a, explode(array(null, 2)) b");
    assertThat(ok("dedupe", folder.resolve("grown")).out()).isEqualTo("a,b\n1,\n1,2\n");

    json("days/day=1/a.jsonl", "{'a':1}");
    json("days/day=2/a.jsonl", "{'a':1}", "{'a':2,'day':null}");
    assertThat(fails(2, "dedupe", folder.resolve("days"))).contains("the folder's name");
    assertThat(ok("union", folder.resolve("days"), "--key", "a", "--count").out()).isEqualTo("2\n");

    Path old = json("o.jsonl", "{'id':1,'v':true,'V':1}");
    Path next = json("n.jsonl", "{'id':1,'v':'TRUE','V':1}");
    assertThat(ok("diff", old, next, "--key", "id").err()).contains("v: true became \"TRUE\"");
    assertThat(ok("diff", old, old).err()).contains("1 unchanged");
  }

  @Test
  void tabsThatOnlyEscapesMakeATableAreMySqlsExport() {
    Path export = file(folder, "m.tsv", "id\tv\n1\ta\\\tb\n2\tc\\\nd\n3\te\\\\\n");
    Path clean = file(folder, "c.csv", "id,v\n1,a\tb\n2,\"c\nd\"\n3,e\\\n");
    assertThat(ok("diff", export, clean, "--key", "id", "--left-option", "escape=\\").err())
        .contains("3 unchanged", "with --option quote=none");
    assertThat(ok("dedupe", export, "--key", "id", "--option", "escape=\\").out())
        .isEqualTo("id\tv\n1\ta\\\tb\n2\tc\\\nd\n3\te\\\\\n");
  }

  private Path json(String name, String... lines) {
    return file(folder, name, String.join("\n", lines).replace('\'', '"') + "\n");
  }
}

package io.overlap.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every method, format family and saved structure, run by one application on one store. */
final class Operations {
  /** The even numbers, each twice, and one blank line. */
  static final List<String> A =
      Stream.of(numbers(n -> n % 2 == 0), List.of(""), numbers(n -> n % 2 == 0))
          .flatMap(List::stream)
          .toList();

  static final List<String> B = numbers(n -> n % 3 == 0);
  static final List<String> BOTH = numbers(n -> n % 6 == 0);

  private final Application app;
  private final String root;
  private final String a;
  private final String b;

  private Operations(Application app, String root) throws Exception {
    this.app = app;
    this.root = root + "/";
    a = app.put(this.root + "a.txt", A);
    b = app.put(this.root + "b.txt", B);
  }

  static void checkAll(Application app, Object root) throws Exception {
    var operations = new Operations(app, root.toString());
    operations.buckets();
    operations.bitmaps();
    operations.filters();
    operations.tables();
    operations.rowsAndHistory();
    operations.refusals();
  }

  static void assertIsWholeIntersection(Application app, String out) throws Exception {
    assertThat(app.parts(out)).containsExactlyInAnyOrderElementsOf(BOTH);
    assertThat(app.ok("ls", out)).contains("_SUCCESS");
    JsonNode report = app.json(out + "/_report.json");
    assertThat(
            List.of("/result/count", "/inputs/0/rows", "/inputs/0/missingKeys", "/inputs/1/rows"))
        .map(field -> report.at(field).asInt())
        .containsExactly(BOTH.size(), A.size(), 1, B.size());
  }

  private static List<String> numbers(IntPredicate wanted) {
    return IntStream.range(0, 6000).filter(wanted).mapToObj(Integer::toString).toList();
  }

  private void buckets() throws Exception {
    String out = root + "out";
    String report = root + "report.json";
    List<String> onlyA = numbers(n -> n % 2 == 0 && n % 3 != 0);
    app.ok("subtract", a, b, "--sort", "--prefilter", "off", "-o", out, "--report", report);
    assertThat(app.parts(out)).isEqualTo(onlyA.stream().sorted().toList());

    List<String> job =
        List.of("intersect", a, b, "--prefilter", "on", "-o", out, "--report", report);
    app.ok(job, "--overwrite", "--buckets", 3, "--split-size", "16k");
    assertIsWholeIntersection(app, out);
    app.ok(job, "--skip-existing");
    assertThat(app.json(report).get("status").asText()).isEqualTo("skipped");

    assertThat(app.ok("compare", a, b, "--samples", 1, "--buckets", 20, "--report", report))
        .isNotEmpty();
    assertThat(app.json(report).get("regions").findValuesAsText("count"))
        .containsExactly("2000", "1000", "1000");
  }

  // Spark's own RoaringBitmap is older than the jar's.
  private void bitmaps() throws Exception {
    String large = Long.toString(1L << 40);
    String set = root + "set.roaring64";
    app.ok("bitmap", "build", app.put(root + "two.txt", List.of("16", large)), "-o", set);
    assertThat(app.ok("intersect", set, app.put(root + "one.txt", List.of(large)), "--integers"))
        .containsExactly(large);
    assertThat(app.ok("bitmap", "query", set, "--value", 16, "--value", 17)).containsExactly("16");
    assertThat(app.ok("occurs", "--times", "3+", a, b, "--integers", "--sort")).isEqualTo(BOTH);
  }

  private void filters() throws Exception {
    assertThat(app.ok("intersect", a, b, "--approx")).containsAll(BOTH).hasSizeLessThan(1100);

    String filter = root + "f.bloom";
    List<String> size = List.of("--expected-keys", "5000", "--fpp", "1e-9");
    app.ok("bloom", "build", a, "-o", filter, "--kind", "counting", "--shards", 2, size);
    app.ok("bloom", "remove", filter, b, "--verify", a, "--in-place");
    assertThat(app.ok("bloom", "query", filter, a, "--absent"))
        .containsExactlyInAnyOrderElementsOf(BOTH);
    assertThat(app.ok("bloom", "query", filter, "--value", 2, "--value", 6)).containsExactly("2");
  }

  private void tables() throws Exception {
    String csv = app.put(root + "t.csv", List.of("id,day", "3,mon", "4,mon", "6,tue", "7,tue"));
    String kept = root + "kept";
    String rest = root + "rest.jsonl";
    app.ok("intersect", csv, b, "--key", "id", "--rows", "-o", root + "kept.csv", "--rest", rest);
    assertThat(app.ok("cat", root + "kept.csv"))
        .containsExactlyInAnyOrder("id,day", "3,mon", "6,tue");
    app.ok("union", rest, "-o", kept, "--output-format", "parquet", "--partition-by", "day");
    assertThat(app.ok("union", kept, "--where", "day = 'tue'", "--key", "id")).containsExactly("7");
  }

  private void rowsAndHistory() throws Exception {
    String old = app.put(root + "old.csv", List.of("id,day", "3,mon", "4,mon", "3,tue"));
    String next = root + "next";
    app.ok(
        "dedupe", old, "--key", "id", "--keep", "last", "-o", next, "--output-format", "parquet");
    assertThat(app.ok("dedupe", next, "--key", "day")).containsExactly("id,day", "4,mon", "3,tue");
    assertThat(app.ok("diff", old, next, "--key", "id"))
        .containsExactly("change,id,day", "removed,3,mon");
    assertThat(app.ok("diff", next, old, "--key", "id", "--approx"))
        .containsExactly("change,id,day", "added,3,mon");
    assertThat(app.ok("count", a, b, "--top", 1)).containsExactly("key,count", "0,3");
    assertThat(app.ok("unseen", a, "--history", root + "seen", "--batch", 1, "--count"))
        .containsExactly("3000");
    assertThat(app.ok("unseen", b, "--history", root + "seen", "--batch", 2, "--count"))
        .containsExactly("1000");
    assertThat(app.ok("forget", b, "--history", root + "seen", "--count")).containsExactly("2000");
    assertThat(app.ok("unseen", a, "--history", root + "seen", "--batch", 3, "--count"))
        .containsExactly("1000");

    String json = app.put(root + "n.jsonl", List.of("{\"id\":1,\"n\":10}", "{\"id\":1,\"n\":9}"));
    String csv = app.put(root + "n.csv", List.of("id,n", "1,9.5"));
    String least = root + "least.jsonl";
    app.ok("dedupe", json, "--key", "id", "--order-by", "n", "-o", least);
    assertThat(app.ok("dedupe", json, least, "--count")).containsExactly("2");
    List<String> page = List.of("--html", root + "diff.html", "--samples", "1");
    assertThat(app.ok("diff", least, csv, "--key", "id", "--tolerance", "1%", "--cells", page))
        .containsExactly("id,column,before,after", "1,n,9,9.5");
  }

  private void refusals() throws Exception {
    String out = root + "out";
    String words = app.put(root + "words.txt", List.of("1", "two"));
    assertThat(app.fails(2, "union", words, "--integers", "-o", out, "--overwrite"))
        .contains("words.txt, line 2");
    app.fails(3, "union", b, "--max-result", 1, "-o", out, "--overwrite");
    assertIsWholeIntersection(app, out);
  }
}

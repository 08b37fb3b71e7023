package io.overlap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.api.Overlap;
import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import io.overlap.model.FilterOutput;
import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.model.PrefilterMode;
import io.overlap.store.BloomFilter;
import io.overlap.testing.Cli;
import io.overlap.testing.KeyLists;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Encoders;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Filters over every form of key and source. */
class BloomKeysTest {
  private static final AtomicLong ROWS_READ = new AtomicLong();
  private static final AtomicBoolean FAILED_ONCE = new AtomicBoolean();

  @TempDir Path folder;
  private Path filter;

  @BeforeEach
  void nameTheFilter() {
    filter = folder.resolve("filter");
  }

  private void build(Path input, Object... options) {
    Cli.ok("bloom", "build", input, "-o", filter, "--expected-keys=1000", List.of(options));
  }

  private List<String> query(Object... arguments) {
    return Cli.ok("bloom", "query", filter, List.of(arguments)).lines();
  }

  @Test
  void normalizationIsInheritedUnlessAnotherIsGiven() {
    build(Cli.file(folder, "list.txt", "ann@example.com"), "--normalize=trim,lower,md5");
    String digest = "257c57037d384ae37ea27a07e8a01665";
    Path people =
        Cli.file(folder, "people.csv", "id,mail\n1, Ann@Example.com \n2,Bo@example.com\n");
    Path digests = Cli.file(folder, "digests.txt", digest);

    assertThat(query(people, "--key=mail", "--rows"))
        .containsExactly("id,mail", "1, Ann@Example.com ");
    assertThat(query(digests)).isEmpty();
    assertThat(query(digests, "--normalize=none")).containsExactly(digest);
    assertThat(query("--value", digest, "--normalize=none")).containsExactly(digest);

    Cli.ok("bloom", "add", filter, people, "--key=mail", "--in-place");
    assertThat(query("--value=BO@example.com ", "--value=cy@example.com"))
        .containsExactly("BO@example.com ");
  }

  @Test
  void anIntegerColumnMakesLaterTextReadAsIntegers() {
    Path table = folder.resolve("table");
    TestSpark.session().range(5, 8).selectExpr("int(id) AS id").write().parquet(table.toString());
    build(table, "--kind=counting");
    Path text = Cli.file(folder, "text.txt", "007\n+5\n9\n");

    assertThat(query(text, "--sort")).containsExactly("5", "7");
    assertThat(query("--value=06", "--value=8")).containsExactly("06");
    assertThat(Cli.fails(2, "bloom", "query", filter, "--value=x")).contains("keys are integers");
    assertThat(Cli.ok("intersect", text, table, "--integers", "--approx", "--sort").lines())
        .containsExactly("5", "7");

    Cli.ok("bloom", "remove", filter, text, "--verify", table, "--in-place");
    assertThat(query(table)).containsExactly("6");
  }

  @Test
  void theColumnsOfAKeyNeverRunTogether() {
    build(Cli.file(folder, "pairs.csv", "x,y\nab,c\nd,e\n"));
    Path probes =
        Cli.file(folder, "probes.jsonl", "{\"x\":\"a\",\"y\":\"bc\"}\n{\"x\":\"d\",\"y\":\"e\"}");

    assertThat(query(probes, "--output-format=csv")).containsExactly("x,y", "d,e");
    assertThat(query("--value=ab,c", "--value=a,bc")).containsExactly("ab,c");
  }

  @Test
  void defaultColumnsPairByName() {
    build(Cli.file(folder, "members.csv", "prénom,last\nann,lee\n"));
    Path swapped = Cli.file(folder, "swapped.csv", "last,age,prénom\nlee,3,ann\nray,4,bob\n");
    Path renamed = Cli.file(folder, "renamed.csv", "a,b\nlee,ann\n");
    Path other = folder.resolve("other");
    Path united = folder.resolve("united");

    assertThat(query(swapped, "--output-format=csv")).containsExactly("prénom,last", "ann,lee");
    assertThat(query(renamed, "--key=b,a", "--count")).containsExactly("1");
    assertThat(Cli.fails(2, "bloom", "query", filter, renamed)).contains("prénom");
    assertThat(Cli.ok("bloom", "info", filter).out()).contains("2 columns: prénom, last");
    Path empty = Cli.file(folder, "empty.csv", "");
    assertThat(Cli.ok("bloom", "add", filter, empty, "--in-place").err()).contains("is empty");

    Cli.ok("bloom", "build", swapped, "--key=last,prénom", "--expected-keys=1000", "-o", other);
    assertThat(Cli.fails(2, "bloom", "union", filter, other, "-o", united))
        .contains("key columns ([prénom, last] and [last, prénom])");
    Cli.ok("bloom", "build", swapped, "--like", filter, "-o", other, "--overwrite");
    Cli.ok("bloom", "union", filter, other, "-o", united);
    assertThat(Cli.ok("bloom", "query", united, "--value=bob,ray").out()).isEqualTo("bob,ray\n");
  }

  @Test
  void anotherFormOfKeyIsNeverTakenQuietly() {
    Path keys = Cli.file(folder, "keys.txt", "007\n");
    build(keys, "--normalize=lower");

    assertThat(Cli.fails(2, "bloom", "add", filter, keys, "--in-place", "--integers"))
        .contains("is text", "--integers");
    assertThat(
            Cli.fails(
                2, "bloom", "build", keys, "--like", filter, "--integers", "-o", filter + "2"))
        .contains("is text", "--integers");
    assertThat(Cli.ok("bloom", "add", filter, keys, "--in-place", "--normalize=trim").err())
        .contains("Warning", "built with --normalize lower");
  }

  /** A dataset that gives new keys each time that it is read. */
  private static Input everChanging() {
    ROWS_READ.set(0);
    MapFunction<Long, String> next = id -> "query " + ROWS_READ.getAndIncrement();
    return Input.attached(
        "changing", TestSpark.session().range(0, 100, 1, 2).map(next, Encoders.STRING()).toDF());
  }

  @Test
  void aSourceThatCouldChangeIsReadOnce() throws IOException {
    Input stable = Input.of(KeyLists.file(folder, 50, 5000).toString());
    Overlap overlap = Overlap.on(TestSpark.session());
    Options filtered = Options.defaults().withPrefilter(PrefilterMode.ON);

    assertThat(overlap.with(filtered).subtract(everChanging(), stable).count()).isEqualTo(50);
    assertThat(overlap.with(filtered).intersect(everChanging(), stable).count()).isEqualTo(50);
    overlap
        .buildFilter(everChanging(), FilterOptions.defaults())
        .saveTo(FilterOutput.to(filter.toString()));
    assertThat(KeyLists.range(0, 100)).allMatch(BloomFilter.load(filter)::mightContain);
  }

  @Test
  void aRetriedTaskCountsNoKeyTwice() throws IOException {
    FAILED_ONCE.set(false);
    MapFunction<Long, String> flaky =
        id -> {
          if (id == 2999 && !FAILED_ONCE.getAndSet(true)) {
            throw new IOException("A disk failed.");
          }
          return "query " + id;
        };
    var keys = TestSpark.session().range(0, 3000, 1, 2).map(flaky, Encoders.STRING()).toDF();
    var options = FilterOptions.defaults().withKind(FilterKind.COUNTING).withExpectedKeys(4000);
    BloomFilter expected = BloomFilter.create(options);
    expected.save(filter);
    KeyLists.range(0, 3000).forEach(expected::add);
    expected.save(folder.resolve("expected"));

    Overlap.on(TestSpark.session())
        .filter(filter.toString())
        .add(Input.attached("flaky", keys), FilterOutput.inPlace());

    assertThat(FAILED_ONCE).isTrue();
    assertThat(filter).hasSameBinaryContentAs(folder.resolve("expected"));
  }
}

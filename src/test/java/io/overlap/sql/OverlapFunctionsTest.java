package io.overlap.sql;

import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.overlap.api.Overlap;
import io.overlap.model.FilterOptions;
import io.overlap.model.FilterOutput;
import io.overlap.store.BloomFilter;
import io.overlap.store.IntegerSet;
import io.overlap.testing.CountingStore;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OverlapFunctionsTest {
  private final SparkSession spark = TestSpark.session().newSession();
  @TempDir Path folder;

  @BeforeEach
  void addTheCatalog() {
    spark.conf().set("spark.sql.catalog.overlap", OverlapFunctions.class.getName());
  }

  @AfterEach
  void resetTheStore() {
    CountingStore.reset();
  }

  @Test
  void theDocumentedQueriesGiveWhatThePagesShow() throws IOException {
    ok("bloom", "build", "data-gen/samples/a.txt", "-o", folder.resolve("a.bloom"));
    bitmap("b.roaring", 9, 10, 11);
    for (String page : List.of("docs/filters.md", "docs/bitmaps.md")) {
      var example =
          Pattern.compile("(?s)```sql\n(.*?);\n(.*?)```").matcher(Files.readString(Path.of(page)));
      assertThat(example.find()).isTrue();
      assertThat(
              rows(
                  example
                      .group(1)
                      .replaceAll("'(\\w\\.(bloom|roaring))'", "'%s/$1'".formatted(folder))))
          .isEqualTo(example.group(2).lines().map(line -> line.substring("-- ".length())).toList());
    }
  }

  @Test
  void aShardedFilterPassesExactlyWhatItsStorePasses() throws IOException {
    Path saved = folder.resolve("sharded.bloom");
    Overlap.on(spark)
        .buildFilter(
            Overlap.input("members", spark.sql("select concat('k', id * 3) from range(2000)")),
            FilterOptions.defaults().withShards(3))
        .saveTo(FilterOutput.to(saved.toString()));
    BloomFilter oracle = BloomFilter.load(saved);

    List<String> passed =
        rows(
            "select id from range(0, 6000, 1, 3) where overlap.might_contain('%s', concat('k', id))",
            saved);

    assertThat(passed)
        .isEqualTo(
            LongStream.range(0, 6000)
                .filter(id -> id % 3 == 0 || oracle.mightContain("k" + id))
                .mapToObj(Long::toString)
                .toList());
  }

  @Test
  void keysAreReadInTheFormThatTheFilterRecords() {
    Path names = folder.resolve("names.bloom");
    Path visits = file(folder, "visits.csv", "name,day\nAnn,2024-01-31\nBob,\n");
    ok("bloom", "build", visits, "--key=name,day", "--normalize=lower", "--fpp=1e-9", "-o", names);
    Path numbers = folder.resolve("numbers.bloom");
    ok("bloom", "build", file(folder, "n.txt", "007\n"), "--integers", "--fpp=1e-9", "-o", numbers);

    assertThat(
            rows(
                "select overlap.might_contain('%s', name, day) from values ('ANN', date'2024-01-31'),"
                    + " ('ann', date'2024-02-01'), ('bob', null), ('cy', null), (null, null), ('', null),"
                    + " ('ann     ', date'2024-01-31') t(name, day)",
                names))
        .containsExactly("true", "false", "true", "false", "null", "false", "true");
    assertThat(
            rows(
                "select overlap.might_contain('%1$s', 7), overlap.might_contain('%1$s', '07'),"
                    + " overlap.might_contain('%1$s', 8L), overlap.MIGHT_CONTAIN('%1$s', null)",
                numbers))
        .containsExactly("true true false null");
  }

  @Test
  void aBitmapIsExactAndAQueryCanGroupByIt() throws IOException {
    Path wide = bitmap("wide.roaring64", -5, 3, 1L << 40);
    String isIn = "overlap.in_bitmap('%s', nullif(id, 0))".formatted(wide);

    assertThat(
            rows("select %1$s, count(*) from range(-10, 10, 1, 2) group by %1$s order by 2", isIn))
        .containsExactly("null 1", "true 2", "false 17");
    assertThat(rows("select overlap.in_bitmap('%s', '1099511627776')", wide))
        .containsExactly("true");
  }

  @Test
  void theNextQuerySeesAReplacedFileOnTheDriverAndInTasks() throws IOException {
    Path filter = folder.resolve("ids.bloom");
    String query =
        "select id from %s where overlap.in_bitmap('%s', id) and overlap.might_contain('%s', id)";
    List<Dataset<Row>> views =
        List.of("range(4)", "values 1, 2, 3 t(id)").stream()
            .map(from -> spark.sql(query.formatted(from, folder.resolve("ids.roaring"), filter)))
            .toList();

    for (long id = 1; id <= 2; id++) {
      bitmap("ids.roaring", id, 3);
      BloomFilter members = BloomFilter.create(10, 1e-9);
      members.add(Long.toString(id));
      members.save(filter);
      for (Dataset<Row> view : views) {
        assertThat(rows(view.select("id"))).containsExactly(Long.toString(id));
      }
    }
  }

  @Test
  void aFileIsReadOnceForAllTasksAndQueries() throws IOException {
    String name = CountingStore.name(bitmap("once.roaring", 1, 50));
    var opens = new AtomicInteger();
    CountingStore.beforeTaskOpens(path -> opens.incrementAndGet());

    for (int query = 0; query < 2; query++) {
      assertThat(rows("select id from range(0, 80, 1, 8) where overlap.in_bitmap('%s', id)", name))
          .containsExactly("1", "50");
    }
    assertThat(opens).hasValue(1);
  }

  @Test
  void theOptimizerLooksAtTheFileOnceForAllLocalRows() throws IOException {
    Path saved = bitmap("local.roaring", 2);
    String query = "select overlap.in_bitmap('%s', id) from values %s t(id)";
    Function<String, List<CountingStore.Call>> callsToOptimize =
        values -> {
          spark
              .sql(query.formatted(CountingStore.name(saved), values))
              .queryExecution()
              .optimizedPlan();
          return CountingStore.takeDriverCalls();
        };

    assertThat(callsToOptimize.apply("1")).contains(new CountingStore.Call("open", saved));
    assertThat(callsToOptimize.apply("1, 2, 3"))
        .containsExactly(new CountingStore.Call("getFileStatus", saved));
  }

  @Test
  void aFileThatIsTooLargeIsRefused() throws IOException {
    spark.conf().set("spark.sql.catalog.overlap.maxSize", "10k");
    Path filter = folder.resolve("large.bloom");
    BloomFilter.create(100_000, 0.01).save(filter);
    // The file is small, but each value has a range of its own.
    Path sparse = bitmap("sparse.roaring64", LongStream.range(0, 100).map(n -> n << 32).toArray());

    assertThat(failure("select overlap.might_contain('%s', id) from range(1)", filter))
        .contains("large.bloom takes", "may load 10.0 KiB", "overlap bloom query");
    assertThat(failure("select overlap.in_bitmap('%s', 1)", sparse))
        .contains("overlap bitmap query");
  }

  @Test
  void mistakesAreNamed() throws IOException {
    Path bitmap = bitmap("ids.roaring", 1);
    Path filter = folder.resolve("one.bloom");
    BloomFilter.create(10, 0.01).save(filter);

    assertThat(failure("select overlap.might_contain('%s', 1, 2)", filter))
        .contains("The saved keys have 1 column, and this key has 2.");
    assertThat(failure("select overlap.might_contain('none.bloom', 1)"))
        .contains(Path.of("none.bloom").toAbsolutePath() + " does not exist");
    assertThat(failure("select overlap.in_bitmap('%s', 1)", filter)).contains("one.bloom");
    assertThat(failure("select overlap.in_bitmap('%s', 'x')", bitmap)).contains("are integers");
    assertThat(failure("select overlap.in_bitmap(string(null), 1)")).contains("null or empty");
    for (String call :
        List.of("in_bitmap(1, 'p')", "in_bitmap('p', 1, 2)", "might_contain('p', 1d)", "other()")) {
      assertThatThrownBy(() -> spark.sql("select overlap." + call))
          .isInstanceOf(AnalysisException.class);
    }
  }

  private Path bitmap(String name, long... values) throws IOException {
    var set = new IntegerSet();
    LongStream.of(values).forEach(set::add);
    set.save(folder.resolve(name));
    return folder.resolve(name);
  }

  private String failure(String query, Object... values) {
    return String.valueOf(catchThrowable(() -> rows(query, values)));
  }

  @SuppressWarnings("AnnotateFormatMethod") // @FormatMethod is not on the class path.
  private List<String> rows(String query, Object... values) {
    return rows(spark.sql(query.formatted(values)));
  }

  private static List<String> rows(Dataset<Row> frame) {
    return frame.collectAsList().stream().map(row -> row.mkString(" ")).toList();
  }
}

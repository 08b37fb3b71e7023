package io.overlap.job;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.json;
import static io.overlap.testing.Cli.ok;
import static io.overlap.testing.Cli.partLines;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.api.DatasetResult;
import io.overlap.api.Overlap;
import io.overlap.model.DedupeOptions;
import io.overlap.model.KeptRow;
import io.overlap.model.Output;
import io.overlap.spark.rows.TextType;
import io.overlap.testing.Cli;
import io.overlap.testing.Losses;
import io.overlap.testing.Tables;
import io.overlap.testing.TestSpark;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DedupeOrderTest {
  private static final Comparator<Event> ORDER =
      Comparator.comparing(Event::time, Comparator.nullsFirst(Comparator.<Instant>naturalOrder()))
          .thenComparing(Event::number, Comparator.nullsFirst(Comparator.naturalOrder()))
          .thenComparingInt(Event::position);

  @TempDir Path folder;

  private record Event(
      String key, @Nullable Instant time, @Nullable BigDecimal number, int position, String line) {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | csv | last | --key k --order-by t,v",
        "2 | jsonl | first | --key k --order-by T,v --normalize lower",
        "3 | csv | first | --key-expr k --order-by t,v",
        "4 | jsonl | last | --key k --order-by struct(t,v) --bad-records skip",
        "5 | csv | last | --key k --order-by t,v --where rand()<2"
      })
  void agreesWithJavasComparators(int seed, String format, String keep, String options) {
    var random = new Random(seed);
    String header = format.equals("csv") ? "k,t,v,n\n" : "";
    List<Event> events = new ArrayList<>();
    for (String name : List.of("z/1", "z/2", "a/1")) {
      var text = new StringBuilder(header);
      for (int i = 2000 + random.nextInt(2000); i > 0; i--) {
        events.add(event(random, format, events.size()));
        text.append(events.get(events.size() - 1).line);
      }
      file(folder, name + "." + format, text.toString());
    }
    Map<String, Event> winners = new HashMap<>();
    BinaryOperator<Event> better =
        keep.equals("first") ? BinaryOperator.minBy(ORDER) : BinaryOperator.maxBy(ORDER);
    events.forEach(event -> winners.merge(event.key, event, better));
    Map<Boolean, String> expected =
        events.stream()
            .collect(
                Collectors.partitioningBy(
                    event -> event.key.isEmpty() || event.equals(winners.get(event.key)),
                    Collectors.mapping(Event::line, Collectors.joining("", header, ""))));
    Path rest = folder.resolve("rest." + format);
    Cli ran =
        ok(
            List.of("dedupe", folder.resolve("z"), folder.resolve("a"), "--rest", rest),
            words(options + " --bucket-memory 64k --split-size 64k --buckets 2 --keep " + keep));
    assertThat(ran.out()).isEqualTo(expected.get(true));
    assertThat(rest).hasContent(expected.get(false));
  }

  private static Event event(Random random, String format, int position) {
    int id = random.nextInt(4) == 0 ? random.nextInt(4) : random.nextInt(3000);
    int nanos = random.nextInt(2);
    Instant time = Instant.ofEpochSecond(86_400L * random.nextInt(-1, 1), nanos);
    String zoned =
        DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
            time.atOffset(ZoneOffset.ofTotalSeconds(1800 * random.nextInt(-9, 9))));
    String local = time.toString().replace("Z", "").replace('T', ' ');
    List<String> times = List.of("", zoned, local + " UTC", local.replace(" 00:00:00", " 00:00"));
    String t = times.get(random.nextInt(nanos == 0 ? 4 : 3));
    // Long numbers make a key's rank outgrow its entry.
    BigDecimal number =
        BigDecimal.valueOf(random.nextInt(-11, 11), random.nextInt(-2, 2))
            .add(BigDecimal.valueOf(random.nextInt(2), random.nextInt(90)));
    String v =
        List.of(
                "",
                number.toString(),
                number.toPlainString(),
                number.unscaledValue() + "e" + -number.scale())
            .get(random.nextInt(4));
    String key = id == 0 ? "" : "k" + id;
    String line =
        format.equals("csv")
            ? "%s,%s,%s,%d\n"
            : "{\"k\":\"%s\", \"t\":\"%s\",\"v\":\"%s\",\"n\":%d}\n";
    return new Event(
        key,
        t.isEmpty() ? null : time,
        v.isEmpty() ? null : number,
        position,
        line.formatted(key, t, v, position));
  }

  @Test
  void infinitiesAreNumbersAndAFieldInAnotherCaseIsNotNull() {
    Path numbers = Cli.file(folder, "n.csv", "id,v\n1,-inf\n1,inf\n1,1e400\n");
    assertThat(Cli.ok("dedupe", numbers, "--key=id", "--order-by=v", "--keep=last").lines())
        .containsExactly("id,v", "1,inf");
    Path cased = Cli.file(folder, "c.jsonl", "{\"id\":1,\"Ts\":7}\n{\"id\":1,\"ts\":3}\n");
    assertThat(Cli.fails(2, "dedupe", cased, "--key=id", "--order-by=ts"))
        .contains("spelled otherwise");
  }

  @Test
  void typedValuesAreInSparksOrder() {
    List<String> values =
        List.of(
            "true, false",
            "-128y, 127y, 0y",
            "9223372036854775807, 9223372036854775806, -1L",
            "double('NaN'), double('inf'), double('-inf'), -0.0d, 0.0d, 4.9e-324d, 0.3d, 0.1d + 0.2d",
            "float('NaN'), -0.0f, 0.0f, 0.1f, -3e38f",
            "1234567890123456789012345678.1234567891, 1234567890123456789012345678.1234567892, -0.5",
            "date'0001-01-01', date'1969-12-31', date'2024-02-29'",
            "timestamp'1969-12-31 23:59:59.999999', timestamp'1970-01-01', timestamp'2024-01-01'",
            "timestamp_ntz'2024-01-01 00:00:00.000001', timestamp_ntz'2024-01-01 00:00:00'",
            "interval 1 day, interval -1 second",
            "x'', x'00', x'0000', x'00ff', x'01', x'ff'",
            "array(), array(null), array(1), array(1, null), array(1, 0), array(2)",
            "named_struct('a', null, 'b', null), named_struct('a', 1, 'b', 9), named_struct('a', 1, 'b', 10)");
    // Each key has values in one of the columns, so one job orders by them all.
    List<String> columns = new ArrayList<>(List.of("id % 650 k", "id n"));
    List<String> names = new ArrayList<>();
    for (String some : values) {
      columns.add(
          "if(id %% 13 = %1$d, get(array(%2$s), pmod(hash(id), size(array(%2$s)) + 1)), null) c%1$d"
              .formatted(names.size(), some));
      names.add("c" + names.size());
    }
    Dataset<Row> rows =
        Tables.sql("select " + String.join(",", columns) + " from range(0, 1950, 1, 3)");
    String order = String.join(",", names);
    Dataset<Row> expected =
        rows.withColumn(
                "place",
                functions.expr("row_number() over (partition by k order by " + order + ", n)"))
            .where("place = 1")
            .select("n")
            .orderBy("n");
    try (DatasetResult kept =
        Overlap.on(TestSpark.session())
            .dedupe(
                DedupeOptions.keeping(KeptRow.FIRST).withOrderBy(order),
                List.of(Overlap.input("rows", rows).withKey("k")))
            .toDataset()) {
      Losses.ofEverything();
      assertThat(kept.dataset().select("n").collectAsList()).isEqualTo(expected.collectAsList());
    }
  }

  @Test
  void inputsOfDifferentFormatsShareOneOrder() {
    Path parquet =
        Tables.parquet(
            folder.resolve("a.parquet"),
            "select * from values ('b', 10L), ('a', 2L), ('a', 1L) t(k, v)");
    Path json =
        file(folder, "b.jsonl", "{\"v\":9,\"k\":\"b\"}\n{\"k\":\"a\",\"v\":11}\n{\"k\":\"c\"}\n");
    List<Object> both = List.of("dedupe", parquet, json, "--key", "k", "--sort", "--order-by");
    assertThat(ok(both, "v", "--keep", "last").out()).isEqualTo("k,v\na,11\nb,10\nc,\n");
    assertThat(ok(both, "abs(v - 8)", "--where", "v < 11").out()).isEqualTo("k,v\na,2\nb,9\n");
    Path out = folder.resolve("out");
    ok("dedupe", parquet, "--key", "k", "--order-by", "v", "-o", out);
    assertThat(Tables.lines(TestSpark.session().read().parquet(out.toString())))
        .containsExactly("b,10", "a,1");
    assertThat(ok(both, "v", "--explain").out()).contains("ordering values and positions");
  }

  @Test
  void parquetsNanosecondsCount() {
    Dataset<Row> rows =
        Tables.sql(
                "select 1 k, concat('2024-01-01T00:00:00', col1, 'Z') t"
                    + " from values ('.000000001'), ('.000000002'), ('')")
            .withMetadata("t", TextType.NANOS.metadata());
    Path nanos = folder.resolve("nanos");
    Overlap.on(TestSpark.session())
        .dedupe(Overlap.input("rows", rows).withKey("t"))
        .writeTo(Output.to(nanos.toString()));
    assertThat(ok("dedupe", nanos, words("--key k --order-by t --keep last")).out())
        .isEqualTo("k,t\n1,2024-01-01T00:00:00.000000002Z\n");
  }

  @Test
  void aHotKeyIsMergedBeforeTheShuffleAndTakesLittleMemory() {
    // Each row beats all before it but for the last, and the first has the shortest rank.
    String rows =
        IntStream.range(0, 100_000)
            .mapToObj(n -> "hot," + "7".repeat(1 + n / 2000) + "." + (100_000 + n) + "\n")
            .collect(Collectors.joining("", "k,v\nhot,\n", "hot,1\n"));
    Path report = folder.resolve("report.json");
    Cli ran =
        ok(
            List.of("dedupe", file(folder, "hot.csv", rows), "--report", report),
            words("--key k --order-by v --keep last --bucket-memory 64k --split-size 1m"));
    assertThat(ran.out()).isEqualTo("k,v\nhot," + "7".repeat(50) + ".199999\n");
    JsonNode figures = json(report);
    assertThat(figures.findValue("shuffleBytes").asLong()).isBetween(1L, 10_000L);
    assertThat(figures.findValue("peakTaskMemoryBytes").asLong()).isBetween(1L, 64L << 10);
  }

  @Test
  void takesPassesUnderAScratchLimit() {
    String rows =
        IntStream.range(0, 90_000)
            .mapToObj(n -> "a-key-that-takes-some-room-%d,%d\n".formatted(n / 2, (n + 1) % 4))
            .collect(Collectors.joining("", "k,v\n", ""));
    Path out = folder.resolve("out");
    Cli ran =
        ok(
            List.of("dedupe", file(folder, "a.csv", rows), "-o", out),
            words("--key k --order-by v --max-scratch 1500k"));
    assertThat(ran.err()).contains("passes");
    assertThat(partLines(out).stream().filter(line -> !line.equals("k,v")))
        .containsExactlyElementsOf(
            IntStream.range(0, 45_000)
                .mapToObj(n -> "a-key-that-takes-some-room-%d,%d".formatted(n, 1 - n % 2))
                .toList());
  }

  @Test
  void textThatHasNoOrderIsRefusedOrSkipped() {
    Path a = file(folder, "a.csv", "k,seen at\n1, 10\n1,31/12/2024\n1,+009\n,soon\n");
    List<Object> command = List.of("dedupe", a, "--key", "k", "--order-by");
    assertThat(fails(2, command, "seen at"))
        .contains("line 3", "cannot order \"31/12/2024\"", "to_timestamp", "--bad-records skip");
    Path rest = folder.resolve("rest.csv");
    Cli skipped = ok(command, "seen at", "--bad-records", "skip", "--rest", rest);
    assertThat(skipped.out()).isEqualTo("k,seen at\n1,+009\n,soon\n");
    assertThat(skipped.err()).contains("Skipped 1 bad record");
    assertThat(rest).hasContent("k,seen at\n1, 10\n");
    assertThat(ok(command, "binary(`seen at`)", "--keep", "last").lines()).contains("1,31/12/2024");
    Path times = file(folder, "t.csv", "1,10:00\n1,09:59:59.5\n");
    assertThat(ok("dedupe", times, words("--no-header --key 1 --order-by 2")).out())
        .isEqualTo("1,09:59:59.5\n");
    Path flags = file(folder, "f.jsonl", "{\"k\":1,\"b\":true}\n{\"k\":1,\"b\":false}\n");
    assertThat(ok("dedupe", flags, words("--key k --order-by b")).out())
        .isEqualTo("{\"k\":1,\"b\":false}\n");
  }

  @Test
  void numbersAndTimesAreRefusedTogetherEvenInDifferentTasks() {
    Path a = file(folder, "a.csv", "k,t\n1,1800000000\n");
    Path b = file(folder, "b.csv", "k,t\n1,2024-01-01\n");
    Path out = folder.resolve("out");
    List<Object> command = List.of("dedupe", a, b, "--key", "k", "--order-by");
    String refusal = fails(2, command, "t", "--bad-records", "skip", "-o", out);
    assertThat(refusal).contains("number \"1800000000\" in", "time \"2024-01-01\" in", "b.csv");
    assertThat(out).doesNotExist();
    String wayOut = refusal.substring(refusal.indexOf("coalesce"), refusal.lastIndexOf('\''));
    assertThat(ok(command, wayOut.replace("COL", "t")).out()).isEqualTo("k,t\n1,2024-01-01\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          --key k | dya | Its columns are "k", "day", "other".
          --key k | updated at | Its columns are "k", "day", "other".
          --key k | day desc | It takes no ASC or DESC
          --key k | day,'other' | must use a column
          --key k | 2 | must use a column
          --key k | day + rand() | the same value whenever a row is read
          --key k | max(day) | no aggregate
          --key k | map(k, day) | cannot order the type map
          --header | day | Name the key's columns with --key
          """)
  void refusesWhatCannotOrderRows(String key, String values, String message) {
    Path a = file(folder, "a.csv", "k,day,other\n1,2,3\n");
    assertThat(fails(2, "dedupe", a, words(key), "--order-by", values)).contains(message);
  }

  @Test
  void aRerunNoticesAnotherOrder() {
    Path out = folder.resolve("out.csv");
    List<Object> command =
        List.of("dedupe", file(folder, "a.csv", "k,a,b\n1,1,2\n1,2,1\n"), "--key", "k", "-o", out);
    ok(command, words("--skip-existing --order-by a"));
    ok(command, words("--skip-existing --order-by a"));
    fails(2, command, words("--skip-existing --order-by b"));
    assertThat(out).hasContent("k,a,b\n1,1,2\n");
  }

  private static List<String> words(String line) {
    return List.of(line.split(" ", -1));
  }
}

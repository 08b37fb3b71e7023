package io.overlap.job.diff;

import io.overlap.engine.Outcome;
import io.overlap.engine.Side;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.engine.rows.EntrySide;
import io.overlap.engine.rows.RowChanges.Change;
import io.overlap.input.Source;
import io.overlap.input.records.ColumnNames;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.InputFindings;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.PageDestination;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.lifecycle.Work;
import io.overlap.job.sets.Explanation;
import io.overlap.job.sets.PlannedJob;
import io.overlap.job.sets.ResultDestination;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.model.DiffFigures;
import io.overlap.model.DiffFigures.Sample;
import io.overlap.model.DiffOptions;
import io.overlap.model.Input;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report.ResultFigures;
import io.overlap.model.Tolerance;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.output.format.ResultRows;
import io.overlap.report.DiffPage;
import io.overlap.spark.PartitionSum;
import io.overlap.spark.rows.CompactRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The job of {@code diff}: the rows in which two tables differ. */
public final class DiffJob implements PlannedJob {
  private static final String CHANGE_COLUMN = "change";
  private static final String EMPTY_AS_NULL =
      "Null and the empty string were taken as equal, because a table is text.";

  private final Request request;
  private final DiffOptions options;
  private final boolean isKeyed;

  /** The inputs of {@code given} are the old table and the new. */
  public DiffJob(Request given, DiffOptions options) {
    if (given.options().approximation().isPresent()) {
      throw new UsageException(
          "A diff uses no Bloom filter. To compare digests, use DiffOptions.withApproximation().");
    }
    this.options = options;
    Input old = given.inputs().get(0);
    Input next = given.inputs().get(1);
    isKeyed = namesKey(old) || namesKey(next);
    checkKeyFor(
        !(old.normalization().isEmpty() && next.normalization().isEmpty()),
        "--normalize applies to the key, by which diff pairs rows.");
    checkKeyFor(
        !(options.tolerances().isEmpty() && options.columnTolerances().isEmpty()),
        "--tolerance compares the rows that have the same key.");
    checkKeyFor(options.givesCells(), "--cells compares the rows that have the same key.");
    // With none named, the key would be all columns, and not every type can be part of one.
    List<Input> inputs =
        isKeyed
            ? withRenamedKey(
                namesKey(old) ? old : keyedLike(next, old),
                namesKey(next) ? next : keyedLike(old, next))
            : List.of(old.withKeyExpression("0"), next.withKeyExpression("0"));
    Request keyed = given.with(inputs, given.options());
    request = options.page().map(keyed::writing).orElse(keyed);
  }

  @Override
  public Request request() {
    return request;
  }

  @Override
  public Plan explain(Output output) {
    return Explanation.of(
        request,
        output,
        this::explained,
        job -> job.sources().stream().mapToLong(Source::estimatedRowBytes).sum());
  }

  @Override
  public Work plan(Job job, ResultDestination destination) throws IOException {
    checkKeyFor(destination.sorts(), "--sort orders the changes by their key.");
    ComparedRows tables = ComparedRows.of(job, options, isKeyed);
    StructType compared = tables.columns().schema();
    var cells = new ChangedCells(tables.columns(), job.key().names(), tables.keyColumns());
    StructType columns = options.givesCells() ? cells.schema() : withChange(compared);
    destination.checkHolds(columns);
    if (options.page().isPresent()) {
      PageDestination.claim(
          job, options.page().get(), options.pageOverwrites(), true, DiffPage::of);
    }
    var oldRows = new PartitionSum(job.run());
    Side uncounted = tables.old().side();
    Side old =
        uncounted.filteredInOrder(
            uncounted.estimatedBytes(), entries -> oldRows.over(entries, KeyBatch::size));
    ExecutionPlan<JavaRDD<RowBatch>> plan =
        changes(job, new EntrySide(old, tables.old().pickers()), tables.next());
    return Work.of(
        plan,
        () -> {
          Outcome<JavaRDD<RowBatch>> outcome = plan.execute();
          var tally = new ChangeTally(job.run(), tables.columns());
          JavaRDD<RowBatch> changes = tally.over(outcome.result());
          JavaRDD<RowBatch> rows = options.givesCells() ? cells.of(changes) : changes;
          job.run()
              .step(
                  "Finding the changes",
                  () ->
                      destination.stageEntries(
                          destination.sorts()
                              ? job.sortBy(job.key()).sortRows(rows)
                              : rows.map(RowBatch::rows),
                          columns,
                          options.givesCells()
                              ? ResultRows.packedDecoder(columns)
                              : decoder(tables.columns().compact())));
          DiffFigures diff = figures(job, tables, tally, changes, oldRows.value());
          job.scans().forEach(scan -> InputFindings.warnOfBlankRows(job.run(), scan));
          if (tables.tookEmptyAsNull().getAsBoolean()) {
            job.run().note(EMPTY_AS_NULL + " To tell them apart, give --null, as in --null ''.");
          }
          return new Findings(
              new ResultFigures(diff.added() + diff.removed() + diff.changed(), "row", null),
              outcome.figures().get(),
              null,
              diff);
        });
  }

  private DiffFigures figures(
      Job job, ComparedRows tables, ChangeTally tally, JavaRDD<RowBatch> changes, long oldRows)
      throws IOException {
    var fetcher = new ChangeSamples(tables.columns(), job.key().size(), options.samples());
    Map<Integer, List<Sample>> samples =
        job.run().step("Fetching examples", () -> fetcher.fetch(changes, tally.byPartition()));
    List<String> names = reportedNames(job, tables.columns().schema());
    List<DiffFigures.Column> columns = new ArrayList<>();
    for (String name : names) {
      int index = ChangeTally.FIRST_COLUMN + columns.size();
      Sample example = samples.getOrDefault(index, List.of()).stream().findFirst().orElse(null);
      columns.add(new DiffFigures.Column(name, tally.total(index), example));
    }
    long removed = tally.total(Change.REMOVED.state());
    long changed = tally.total(Change.AFTER.state());
    return new DiffFigures(
        tally.total(Change.ADDED.state()),
        removed,
        changed,
        oldRows - removed - changed,
        List.copyOf(columns),
        terms(job, tables),
        options.samples() == 0
            ? null
            : Stream.of(Change.AFTER, Change.ADDED, Change.REMOVED)
                .flatMap(kind -> samples.getOrDefault(kind.state(), List.of()).stream())
                .toList());
  }

  /** Sentences for the report and the page. SQL is not quoted, since it may hold values. */
  private List<String> terms(Job job, ComparedRows tables) {
    List<String> terms = new ArrayList<>();
    if (!isKeyed) {
      terms.add("There is no key, so a changed row is one removed row and one added.");
    } else if (request.inputs().get(0).keyExpression().isPresent()) {
      terms.add("Rows are paired by an expression.");
    } else {
      terms.add("Rows are paired by %s.".formatted(String.join(", ", job.key().names())));
    }
    if (request.inputs().stream().anyMatch(input -> input.where().isPresent())) {
      terms.add("Only the rows that meet a condition are compared.");
    }
    if (tables.tookEmptyAsNull().getAsBoolean()) {
      terms.add(EMPTY_AS_NULL);
    }
    addListing("Only these columns are compared: %s.", options.columns(), terms);
    addListing("These columns are ignored: %s.", options.ignored(), terms);
    options.renames().forEach((old, next) -> terms.add(old + " is compared with " + next + "."));
    addListing("Text is normalized: %s.", options.valueNormalization(), terms);
    if (!options.tolerances().isEmpty()) {
      terms.add("Numbers may differ by %s.".formatted(either(options.tolerances())));
    }
    options
        .columnTolerances()
        .forEach(
            (name, allowed) ->
                terms.add("Numbers in %s may differ by %s.".formatted(name, either(allowed))));
    return List.copyOf(terms);
  }

  private static void addListing(String sentence, List<?> values, List<String> terms) {
    if (!values.isEmpty()) {
      terms.add(sentence.formatted(StringUtils.join(values, ", ")));
    }
  }

  private static String either(List<Tolerance> allowed) {
    return StringUtils.join(allowed, " or ");
  }

  private void checkKeyFor(boolean isAsked, String reason) {
    if (isAsked && !isKeyed) {
      throw new UsageException(reason + " Name it with --key.");
    }
  }

  /** A key that is named once for both tables may have a renamed column's old name or its new. */
  private List<Input> withRenamedKey(Input old, Input next) {
    if (old.key().isEmpty() || !old.key().equals(next.key())) {
      return List.of(old, next);
    }
    List<Map.Entry<String, String>> names = old.key().stream().map(this::bothNames).toList();
    return List.of(
        old.withKey(names.stream().map(Map.Entry::getKey).toList()),
        next.withKey(names.stream().map(Map.Entry::getValue).toList()));
  }

  private Map.Entry<String, String> bothNames(String name) {
    List<String> old = List.copyOf(options.renames().keySet());
    List<String> next = List.copyOf(options.renames().values());
    return new ColumnNames(old, "--rename")
        .firstOf(name)
        .or(() -> new ColumnNames(next.stream().distinct().toList(), "--rename").firstOf(name))
        .map(
            start -> {
              String field = start.rest() == null ? "" : "." + start.rest();
              return Map.entry(old.get(start.index()) + field, next.get(start.index()) + field);
            })
        .orElse(Map.entry(name, name));
  }

  /** A report holds no data, so names that may be a row's values are replaced by positions. */
  private static List<String> reportedNames(Job job, StructType columns) {
    boolean mayBeData =
        job.sources().stream().filter(Source::hasColumns).allMatch(Source::hasDoubtfulNames)
            && job.sources().stream().anyMatch(Source::hasColumns);
    return IntStream.range(0, columns.length())
        .mapToObj(i -> mayBeData ? ColumnNames.POSITIONAL + (i + 1) : columns.fields()[i].name())
        .toList();
  }

  private static boolean namesKey(Input input) {
    return !input.key().isEmpty() || input.keyExpression().isPresent();
  }

  private static Input keyedLike(Input keyed, Input input) {
    return keyed
        .keyExpression()
        .map(input::withKeyExpression)
        .orElseGet(() -> input.withKey(keyed.key()));
  }

  private ExecutionPlan<JavaRDD<RowBatch>> changes(Job job, EntrySide old, EntrySide next) {
    return options.isApproximate()
        ? job.planner().changesByDigest(old, next)
        : job.planner().changes(old, next);
  }

  private ExecutionPlan<JavaRDD<RowBatch>> explained(Job job) {
    if (job.sources().stream().map(Source::format).anyMatch(Formats.JSONL::equals)) {
      return changes(job, ComparedRows.unread(job, 0), ComparedRows.unread(job, 1));
    }
    ComparedRows tables = ComparedRows.of(job, options, isKeyed);
    return changes(job, tables.old(), tables.next());
  }

  private static StructType withChange(StructType compared) {
    var columns = new StructType().add(CHANGE_COLUMN, DataTypes.StringType);
    for (StructField column : ResultRows.freeing(CHANGE_COLUMN, "row_", compared).fields()) {
      columns = columns.add(column);
    }
    return columns;
  }

  private static ResultRows.Decoder decoder(CompactRows compact) {
    InternalRow[] labels =
        Stream.of(Change.values())
            .map(
                change ->
                    new GenericInternalRow(
                        new Object[] {
                          UTF8String.fromString(change.name().toLowerCase(Locale.ROOT))
                        }))
            .toArray(InternalRow[]::new);
    return (rows, i) -> new JoinedRow(labels[rows.state(i)], compact.at(rows, i));
  }
}

package io.overlap.job.sets;

import io.overlap.engine.Layout;
import io.overlap.engine.Runner;
import io.overlap.engine.Stage;
import io.overlap.engine.bitmap.ValueSort;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.engine.sort.TopKeys;
import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.input.files.Listing;
import io.overlap.job.lifecycle.InputFindings;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Request;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Plan.PlannedInput;
import io.overlap.model.Plan.PlannedStage;
import io.overlap.model.Report.InputFigures;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.Capacity;
import io.overlap.spark.Failures;
import io.overlap.spark.ScratchDisk;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/** Opens a job's inputs and describes its plan. It writes nothing, not even a report. */
public final class Explanation {
  // The assumed size of a key with its count.
  private static final int COUNTED_KEY_BYTES = 40;

  private Explanation() {}

  public static Plan ofKeys(Request request, Selection selection, Output output) {
    return ofKeys(request, selection, OptionalLong.empty(), output);
  }

  /**
   * The plan of a job whose result is keys: only the {@code top} most frequent, if that is given.
   */
  static Plan ofKeys(Request request, Selection selection, OptionalLong top, Output output) {
    return of(
        request,
        output,
        job ->
            new SetPlanner(job, selection)
                .planKeys(
                    OutputDestination.sorts(output) && selection.kind() != Selection.Kind.REGIONS),
        job -> mostKeyBytes(job, selection),
        top);
  }

  /** The plan that {@code planner} makes of the opened job. */
  public static Plan of(
      Request request,
      Output output,
      Function<Job, ExecutionPlan<?>> planner,
      ToLongFunction<Job> mostResultBytes) {
    return of(request, output, planner, mostResultBytes, OptionalLong.empty());
  }

  private static Plan of(
      Request request,
      Output output,
      Function<Job, ExecutionPlan<?>> planner,
      ToLongFunction<Job> mostResultBytes,
      OptionalLong top) {
    try (Job job =
        Job.open(request.writing(output), new Listing(request.engine().driverStorage()))) {
      ExecutionPlan<?> plan = planner.apply(job);
      return describe(job, plan, output, top, mostResultBytes.applyAsLong(job));
    } catch (Exception failure) {
      throw Failures.explain(failure, request.inputs());
    }
  }

  private static Plan describe(
      Job job, ExecutionPlan<?> plan, Output output, OptionalLong top, long resultBytes) {
    Runner runner = job.planner().runner();
    long filterBytes = plan.filterBytes();
    List<Stage> stages = plan.stages();
    int cores = job.run().capacity().cores();
    List<PlannedStage> planned = new ArrayList<>();
    Layout buckets = runner.layout(stages.get(stages.size() - 1));
    long leastBytes = 0;
    long mostBytes = 0;
    long spillBytes = 0;
    for (Stage stage : stages) {
      Layout layout = runner.layout(stage);
      planned.addAll(rows(stage, layout));
      Stage.Shuffle shuffle = stage.shuffle();
      if (shuffle != null) {
        long replyBytes = stage.replyBytes();
        leastBytes += shuffle.bytes() + replyBytes;
        mostBytes += shuffle.mostBytes() + replyBytes;
        if (shuffle.target() == Stage.Target.BUCKETS) {
          buckets = layout;
          spillBytes += layout.spillBytes(shuffle.mostBytes(), cores);
        }
      }
    }
    PlannedStage last = planned.get(planned.size() - 1);
    int resultPartitions = last.partitions() > 0 ? last.partitions() * last.passes() : last.tasks();
    var result = new Stage.Read(List.of(), resultBytes, 1, resultPartitions);
    for (Stage stage : ordering(job.run().capacity(), plan, output, top, result)) {
      planned.addAll(rows(stage, runner.once(stage).layout()));
    }
    long keptBytes =
        stages.stream().mapToLong(Stage::keptBytes).sum()
            + job.run().scratch().waitingCopies() * resultBytes;
    List<String> steps = new ArrayList<>(planned.stream().map(PlannedStage::name).toList());
    steps.addAll(remarksOnScratch(job.run().scratch(), mostBytes, keptBytes));
    return new Plan(
        job.request().operation(),
        plan.method(),
        plan.isExact(),
        job.scans().stream().map(Explanation::input).toList(),
        buckets.partitions(),
        plan.prefilter(),
        leastBytes,
        mostBytes,
        Math.min(mostBytes + spillBytes + keptBytes, job.run().scratch().limitBytes()),
        cores,
        buckets.memoryBytes(),
        filterBytes,
        steps,
        planned);
  }

  /** The stages that follow a plan's own, sized for the largest {@code result} that it can have. */
  private static List<Stage> ordering(
      Capacity capacity,
      ExecutionPlan<?> plan,
      Output output,
      OptionalLong top,
      Stage.Read result) {
    List<Stage> stages = new ArrayList<>();
    Stage.Read chosen = result;
    if (top.isPresent()) {
      int tasks = Math.min(result.mostTasks(), capacity.leastTasks());
      long keys = result.bytes() / COUNTED_KEY_BYTES;
      long ofEachTask = Math.min(top.getAsLong(), keys / tasks);
      stages.add(
          TopKeys.stage(Stage.Read.ofPartitions(tasks * ofEachTask * COUNTED_KEY_BYTES, tasks)));
      chosen = Stage.Read.ofPartitions(Math.min(top.getAsLong(), keys) * COUNTED_KEY_BYTES, 1);
    }
    if (output.format().filter(Formats::isBitmap).isPresent()) {
      stages.add(ValueSort.stage(chosen, capacity));
    } else if (OutputDestination.sorts(output)) {
      stages.addAll(plan.sorting(chosen));
    }
    return stages;
  }

  /** The stage, and its reply if it has one. */
  private static List<PlannedStage> rows(Stage stage, Layout layout) {
    var there =
        new PlannedStage(
            stage.name(),
            stage.read().inputs().stream().map(input -> input + 1).toList(),
            layout.tasks(),
            layout.partitions(),
            layout.passes(),
            stage.shuffle() == null ? 0 : stage.shuffle().bytes(),
            layout.blockBytes());
    Stage.Reply reply = stage.reply();
    if (reply == null) {
      return List.of(there);
    }
    int receivers = reply.tasks() > 0 ? reply.tasks() : layout.tasks();
    long blockBytes = reply.bytes() / layout.passes() / receivers / layout.partitions();
    return List.of(
        there,
        new PlannedStage(
            reply.name(),
            List.of(),
            layout.partitions(),
            receivers,
            layout.passes(),
            reply.bytes(),
            blockBytes));
  }

  private static List<String> remarksOnScratch(
      ScratchDisk scratch, long shuffleBytes, long keptBytes) {
    List<String> remarks = new ArrayList<>();
    long roomBytes = Math.max(1, scratch.roomBytes());
    long passes = (shuffleBytes - 1) / roomBytes + 1;
    if (passes > 1) {
      remarks.add(
          "To keep scratch disk under %s, shuffle in up to %d passes"
              .formatted(
                  Sizes.format(scratch.limitBytes()), Math.min(passes, ScratchDisk.MAX_PASSES)));
    }
    if (passes > ScratchDisk.MAX_PASSES || keptBytes > roomBytes) {
      remarks.add(
          "Refuse the job if it turns out not to fit scratch disk, as its estimate does not");
    }
    return remarks;
  }

  private static PlannedInput input(Scan scan) {
    InputFigures found = InputFindings.figures(scan);
    Source source = scan.source();
    return new PlannedInput(
        found.name(), source.format(), found.files(), found.bytes(), source.estimatedBytes());
  }

  private static long mostKeyBytes(Job job, Selection selection) {
    LongStream sizes = job.sources().stream().mapToLong(Source::estimatedBytes);
    return switch (selection.kind()) {
      case INTERSECT -> sizes.min().orElseThrow();
      case SUBTRACT -> sizes.findFirst().orElseThrow();
      default -> sizes.sum();
    };
  }
}

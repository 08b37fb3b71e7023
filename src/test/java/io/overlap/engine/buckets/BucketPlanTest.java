package io.overlap.engine.buckets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.engine.Tuning;
import io.overlap.job.lifecycle.Job;
import io.overlap.model.Options;
import io.overlap.spark.Capacity;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BucketPlanTest {
  private static final long TWO_SIDES_OF_TEN_BILLION_QUERIES = 2 * 10_000_000_000L * 30;

  @ParameterizedTest
  @CsvSource({"2, 2, 1024", "400, 4, 8192"})
  void fitsTheDefiningProblemInMemoryAndInTheShuffle(int cores, int executorCores, long heapMiB) {
    long bytes = TWO_SIDES_OF_TEN_BILLION_QUERIES;
    Capacity capacity = capacity(cores, executorCores, heapMiB);
    BucketPlan plan = BucketPlan.of(bytes, capacity, Tuning.AUTOMATIC);

    assertThat(plan.memoryBytes() * executorCores).isLessThan(capacity.executorPoolBytes());
    assertThat(bytes / plan.buckets()).isLessThanOrEqualTo(plan.memoryBytes() / 3);
    assertThat(bytes / plan.splitBytes()).isGreaterThan(4L * cores);
    assertThat(bytes / plan.splitBytes() * plan.buckets()).isLessThanOrEqualTo(50_000_000);
  }

  /** With every key shuffled. The parallel collector offers about 911 MiB of 1 GiB. */
  @ParameterizedTest
  @CsvSource({"2, 2, 911, 12487, 142", "400, 4, 4096, 11185, 128"})
  void plansTheDefiningProblem(
      int cores, int executorCores, long heapMiB, int buckets, long splitMiB) {
    Capacity capacity = capacity(cores, executorCores, heapMiB);
    BucketPlan plan = BucketPlan.of(TWO_SIDES_OF_TEN_BILLION_QUERIES, capacity, Tuning.AUTOMATIC);

    assertThat(plan.buckets()).isEqualTo(buckets);
    assertThat(plan.splitBytes() >> 20).isEqualTo(splitMiB);
  }

  @Property(tries = 500, seed = "1")
  void staysWithinSparksLimitsAtAnySize(
      @ForAll @IntRange(max = 63) int shift,
      @ForAll @IntRange(min = 1, max = 256) int cores,
      @ForAll @IntRange(min = 450, max = 500_000) int heapMiB) {
    long bytes = Long.MAX_VALUE >> shift;
    BucketPlan plan = BucketPlan.of(bytes, capacity(cores, cores, heapMiB), Tuning.AUTOMATIC);

    assertThat(plan.buckets()).isBetween(1, Options.MAX_BUCKETS);
    assertThat(bytes / plan.splitBytes() * plan.buckets()).isBetween(0L, 50_000_000L);
  }

  @Test
  void obeysTheOptions() {
    Options options =
        Options.defaults().withBuckets(7).withBucketMemoryBytes(5 << 20).withSplitBytes(1 << 20);
    assertThat(BucketPlan.of(3L << 30, capacity(2, 2, 1024), Job.tuningOf(options)))
        .isEqualTo(new BucketPlan(1 << 20, 7, 5 << 20));
  }

  @Test
  void refusesASplitSizeWithItsUnitLeftOut() {
    assertThatThrownBy(
            () ->
                BucketPlan.of(
                    3L << 30,
                    capacity(2, 2, 1024),
                    Job.tuningOf(Options.defaults().withSplitBytes(64))))
        .hasMessage(
            "--split-size 64 B would cut 3.0 GiB into 50,331,648 tasks. Give a larger size, such as 64m.");
  }

  private static Capacity capacity(int cores, int executorCores, long heapMiB) {
    return new Capacity(cores, executorCores, ((heapMiB - 300) << 20) * 6 / 10, heapMiB << 20);
  }
}

package io.overlap.job;

import io.overlap.bloom.JobFilter;
import io.overlap.kernel.Selection;
import io.overlap.output.Result;
import java.util.List;

/** One way to answer a set question about a job's inputs. */
interface Method {
  /** The name in the report. */
  String name();

  boolean isExact();

  /** The distinct keys that {@code selection} keeps. It may run Spark jobs to prepare them. */
  Result answer(Job job, Selection selection);

  /**
   * In place of {@link #answer}, where filters alone decide: a key counts as matched if it passes
   * them all. Empty for any other method, which then has done nothing.
   */
  default List<JobFilter> decidingFilters(Job job, Selection selection) {
    return List.of();
  }

  /** What {@link #answer} would take. It may read a small sample of the inputs. */
  Forecast forecast(Job job, Selection selection);

  /** The method that the job's options and keys call for, which it puts in the report. */
  static Method choose(Job job) {
    Method method =
        job.request().filter() != null
            ? new FilterMethod(job)
            : job.options()
                .approximation()
                .filter(filters -> !job.request().isOnBitmap())
                .<Method>map(BloomMethod::new)
                .orElseGet(() -> BitmapMethod.suits(job) ? new BitmapMethod() : new BucketMethod());
    job.report().method = method.name();
    job.report().exact = method.isExact();
    return method;
  }
}

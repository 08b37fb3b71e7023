package io.overlap.job.sets;

import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.Work;
import io.overlap.model.Output;
import io.overlap.model.Report;
import java.io.IOException;

/** A job that writes nothing but its result, and is planned alike for every destination. */
public interface PlannedJob extends ResultJob {
  /** Refuses what {@code destination} cannot hold, and plans the work. */
  Work plan(Job job, ResultDestination destination) throws IOException;

  @Override
  default Report write(Output output) {
    return Lifecycle.run(
        request().writing(output), job -> plan(job, OutputDestination.claim(job, output)));
  }

  @Override
  default Report write(DatasetDestination dataset) {
    return Lifecycle.run(request(), job -> plan(job, dataset.claim(job)));
  }
}

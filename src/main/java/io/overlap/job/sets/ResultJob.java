package io.overlap.job.sets;

import io.overlap.job.lifecycle.Request;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;

/** An operation with one result, which can go to an {@link Output} or become a Dataset. */
public interface ResultJob {
  Request request();

  Report write(Output output);

  Report write(DatasetDestination dataset);

  Plan explain(Output output);
}

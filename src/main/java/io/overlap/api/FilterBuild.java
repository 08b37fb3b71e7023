package io.overlap.api;

import io.overlap.job.filters.FilterBuildJob;
import io.overlap.job.lifecycle.Request;
import io.overlap.model.FilterOptions;
import io.overlap.model.FilterOutput;
import io.overlap.model.Input;
import io.overlap.model.Report;
import java.util.List;

/** A Bloom filter that is ready to be built from an input. Immutable. */
public final class FilterBuild {
  private final Request request;
  private final FilterOptions options;

  FilterBuild(Request request, FilterOptions options) {
    this.request = request;
    this.options = options;
  }

  /**
   * Takes the layout, promised rate, key type and normalization of a saved filter in place of the
   * options, so that the two can be combined.
   */
  public FilterBuild like(String filter) {
    return new FilterBuild(request.reading(filter).withFilter(filter), options);
  }

  /** Has the filter answer correctly for these known non-members, by a list of exceptions. */
  public FilterBuild excluding(Input knownAbsent) {
    List<Input> inputs = List.of(request.inputs().get(0), knownAbsent);
    return new FilterBuild(request.with(inputs, request.options()), options);
  }

  /** Builds and saves the filter, as Spark jobs. A run that fails publishes nothing. */
  public Report saveTo(FilterOutput output) {
    return FilterBuildJob.run(request, options, output);
  }
}

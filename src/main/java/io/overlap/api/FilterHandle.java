package io.overlap.api;

import io.overlap.job.filters.FilterChangeJob;
import io.overlap.job.filters.FilterChangeJob.Combination;
import io.overlap.job.filters.KeyPredicate;
import io.overlap.job.lifecycle.HadoopFilter;
import io.overlap.job.lifecycle.Request;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.FilterOutput;
import io.overlap.model.Input;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.store.BloomFilterFile;
import java.util.List;

/**
 * A saved Bloom filter of any size, on any Hadoop file system. Inputs take the filter's key type,
 * and its normalization unless they have their own. Methods that return a report run Spark jobs,
 * and publish nothing if they fail. Those that return a {@link SetOperation} run nothing yet.
 */
public final class FilterHandle {
  private final Overlap overlap;
  private final String location;

  FilterHandle(Overlap overlap, String location) {
    if (location.isEmpty()) {
      throw new UsageException("The filter's name is empty. Give its file or folder.");
    }
    this.overlap = overlap;
    this.location = location;
  }

  /** Reads the header, for the filter's figures and for single keys. It starts no Spark. */
  public BloomFilterFile open() {
    return BloomFilterFile.of(
        HadoopFilter.open(overlap.engine().driverStorage(), location).saved());
  }

  /**
   * Reads the filter now, and broadcasts it for use as a {@code Column}. The caller must close the
   * result.
   *
   * @throws UsageException if it is too large to broadcast
   */
  public Membership broadcast() {
    return new Membership(KeyPredicate.ofFilter(overlap.engine(), location));
  }

  /** The distinct keys of {@code keys} that may be members. */
  public SetOperation possible(Input keys) {
    return query(Selection.intersect(2), keys);
  }

  /** The distinct keys of {@code keys} that are members, verified against the real ones. */
  public SetOperation present(Input keys, Input members) {
    return query(Selection.intersect(2), keys, members);
  }

  /** The distinct keys of {@code keys} that are certainly not members. */
  public SetOperation absent(Input keys) {
    return query(Selection.subtract(), keys);
  }

  /** All distinct keys of {@code keys} that are not members, verified against the real ones. */
  public SetOperation absent(Input keys, Input members) {
    return query(Selection.subtract(), keys, members);
  }

  /** Adds keys. A counting filter counts each distinct key once. */
  public Report add(Input keys, FilterOutput output) {
    return FilterChangeJob.add(request("add", keys), output);
  }

  /**
   * Removes each distinct key once from a counting filter. A key that was never added can take
   * members with it, so the filter records that it has had unverified removals.
   *
   * @throws UsageException unless {@code output} has {@link FilterOutput#withUnverifiedRemoval}
   */
  public Report remove(Input keys, FilterOutput output) {
    return FilterChangeJob.remove(request("remove", keys), output);
  }

  /** Removes each distinct key that is among the real {@code members} once, and skips the rest. */
  public Report remove(Input keys, Input members, FilterOutput output) {
    return FilterChangeJob.remove(request("remove", keys, members), output);
  }

  /** Saves a filter of the members of any of these filters. Guards do not apply. */
  public Report union(List<String> others, FilterOutput output) {
    return FilterChangeJob.combine(request("union"), Combination.UNION, others, output);
  }

  /** Saves a filter that passes the members of all these filters. Guards do not apply. */
  public Report intersect(List<String> others, FilterOutput output) {
    return FilterChangeJob.combine(request("intersect"), Combination.INTERSECT, others, output);
  }

  /**
   * Takes back the additions that other counting filters hold, which counts as an unverified
   * removal. Guards do not apply.
   *
   * @throws UsageException unless {@code output} has {@link FilterOutput#withUnverifiedRemoval}
   */
  public Report subtract(List<String> others, FilterOutput output) {
    return FilterChangeJob.combine(request("subtract"), Combination.SUBTRACT, others, output);
  }

  private SetOperation query(Selection selection, Input... inputs) {
    return new SetOperation(request("query", inputs).reading(location), selection);
  }

  private Request request(String command, Input... inputs) {
    return new Request(overlap.engine(), "bloom " + command, List.of(inputs), overlap.options())
        .withFilter(location);
  }
}

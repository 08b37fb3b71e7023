package io.overlap.kernel.filter;

import java.io.Serializable;
import java.util.List;

/** How full a shard or a whole filter is, measured from its cells. */
public final class FilterFill implements Serializable {
  private static final long serialVersionUID = 1L;

  private final long usedCells;
  private final long saturatedCells;
  private final double rate;

  public FilterFill(long usedCells, long saturatedCells, double rate) {
    this.usedCells = usedCells;
    this.saturatedCells = saturatedCells;
    this.rate = rate;
  }

  /** The fill of a filter, from that of each of its shards. */
  public static FilterFill ofShards(List<FilterFill> shards) {
    return new FilterFill(
        shards.stream().mapToLong(FilterFill::usedCells).sum(),
        shards.stream().mapToLong(FilterFill::saturatedCells).sum(),
        shards.stream().mapToDouble(FilterFill::rate).sum() / shards.size());
  }

  /** The cells that are not zero. */
  public long usedCells() {
    return usedCells;
  }

  public long saturatedCells() {
    return saturatedCells;
  }

  /** The chance that a random hash passes. */
  public double rate() {
    return rate;
  }

  /**
   * Estimates the number of distinct keys from the fill (Swamidass and Baldi, 2007). For a filter
   * with no free cell it is only a lower bound.
   */
  public long estimatedKeys(FilterShape shape) {
    double cells = (double) shape.cells();
    double fill = Math.min((double) usedCells, cells - 0.5) / cells;
    return Math.round(-Math.log1p(-fill) * cells / shape.hashes());
  }
}

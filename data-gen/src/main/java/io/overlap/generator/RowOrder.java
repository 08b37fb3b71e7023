package io.overlap.generator;

import io.overlap.generator.Layout.Group;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The id in each row of a side, in closed form, so that any range of rows can be made alone.
 *
 * <p>The groups lie end to end, one slot per row, and a slot's place in its group gives the id. Two
 * keyed permutations take rows to slots. One moves runs of 32 slots anywhere in the side, so that
 * its cost, a search and a division are paid once a run. The other shuffles the 2,048 rows of a
 * tile, so that a row says nothing about its neighbour being shared or repeated.
 */
final class RowOrder implements Serializable {
  static final int TILE_ROWS = 2048;

  private static final long serialVersionUID = 1L;
  private static final int RUN_SLOTS = 32;

  // By group. The slots have one more entry, where the last group ends.
  private final long[] firstSlots;
  private final long[] firstIds;
  private final long[] keyCounts;

  private final long rows;
  private final Scramble runOrder;
  private final int[] tileOrder;
  private final int[] lastTileOrder;

  RowOrder(List<Group> allGroups, long seed) {
    List<Group> groups = allGroups.stream().filter(group -> group.keys() > 0).toList();
    firstIds = groups.stream().mapToLong(Group::firstId).toArray();
    keyCounts = groups.stream().mapToLong(Group::keys).toArray();
    firstSlots = new long[groups.size() + 1];
    for (int group = 0; group < groups.size(); group++) {
      firstSlots[group + 1] = firstSlots[group] + groups.get(group).rows();
    }
    rows = firstSlots[groups.size()];
    runOrder = new Scramble(Scramble.bitsFor(rows / RUN_SLOTS), seed);
    tileOrder = shuffled(seed);
    lastTileOrder = Arrays.stream(tileOrder).filter(place -> place < rows % TILE_ROWS).toArray();
  }

  long rows() {
    return rows;
  }

  /** Puts the ids of one tile's rows into {@code ids}. Both arrays hold a whole tile. */
  void fill(long tile, long[] scratch, long[] ids) {
    long firstRow = tile * TILE_ROWS;
    int[] order = rows - firstRow < TILE_ROWS ? lastTileOrder : tileOrder;
    long wholeRuns = rows / RUN_SLOTS;
    for (int at = 0; at < order.length; at += RUN_SLOTS) {
      long run = (firstRow + at) / RUN_SLOTS;
      long movedRun = runOrder.applyBelow(run, wholeRuns);
      fillRun(movedRun * RUN_SLOTS, scratch, at, Math.min(at + RUN_SLOTS, order.length));
    }
    for (int i = 0; i < order.length; i++) {
      ids[i] = scratch[order[i]];
    }
  }

  private void fillRun(long firstSlot, long[] ids, int start, int end) {
    int group = groupOf(firstSlot);
    long place = (firstSlot - firstSlots[group]) % keyCounts[group];
    if (place + RUN_SLOTS <= keyCounts[group] && firstSlot + RUN_SLOTS <= firstSlots[group + 1]) {
      long id = firstIds[group] + place;
      for (int i = 0; i < RUN_SLOTS; i++) {
        ids[start + i] = id + i;
      }
      return;
    }
    long slot = firstSlot;
    for (int i = start; i < end; i++, slot++, place++) {
      if (slot == firstSlots[group + 1]) {
        group++;
        place = 0;
      } else if (place == keyCounts[group]) {
        place = 0;
      }
      ids[i] = firstIds[group] + place;
    }
  }

  /** Counts the groups that end at or before the slot, with no branch to mispredict. */
  private int groupOf(long slot) {
    int group = 0;
    for (int next = 1; next < firstIds.length; next++) {
      group += (int) ((firstSlots[next] - 1 - slot) >>> 63);
    }
    return group;
  }

  private static int[] shuffled(long seed) {
    int[] order = IntStream.range(0, TILE_ROWS).toArray();
    for (int last = TILE_ROWS - 1; last > 0; last--) {
      int other = Math.floorMod(Scramble.mix(seed + last), last + 1);
      int moved = order[last];
      order[last] = order[other];
      order[other] = moved;
    }
    return order;
  }
}

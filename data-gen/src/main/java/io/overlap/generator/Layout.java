package io.overlap.generator;

import io.overlap.generator.Manifest.Occurrences;
import java.util.ArrayList;
import java.util.List;

/**
 * Which ids a side holds and how often, as a few dozen groups from which every answer follows.
 *
 * <p>Ids run: the shared ones, then the first side's own, then the second side's own, and so on.
 */
final class Layout {
  /** Consecutive ids that take turns to fill {@code rows} rows, so each occurs at least once. */
  record Group(long firstId, long keys, long rows) {
    static Group distinct(long firstId, long keys) {
      return new Group(firstId, keys, keys);
    }

    Occurrences addTo(Occurrences counts, long copiesOfKeys, long copiesOfRows) {
      long times = rows / keys;
      long keysWithOneMore = rows % keys;
      return counts
          .plus(copiesOfKeys * (keys - keysWithOneMore), copiesOfRows * times)
          .plus(copiesOfKeys * keysWithOneMore, copiesOfRows * (times + 1));
    }
  }

  private final Workload workload;
  private final long sharedKeys;
  private final long ownKeys;
  private final long sharedRepeats;
  private final long ownRepeats;

  Layout(Workload workload) {
    this.workload = workload;
    long distinct = Math.max(1, workload.rows() - share(workload.rows(), workload.duplicates()));
    long repeats = workload.rows() - distinct;
    sharedKeys = workload.sides() == 1 ? distinct : share(distinct, workload.overlap());
    ownKeys = distinct - sharedKeys;
    boolean sharesHotKey = workload.keys() == Keys.HOT && sharedKeys > 0;
    sharedRepeats = sharesHotKey ? repeats : share(repeats, sharedKeys / (double) distinct);
    ownRepeats = repeats - sharedRepeats;
  }

  /** The number of ids in use, which is also the first id that is in no side. */
  long union() {
    return sharedKeys + workload.sides() * ownKeys;
  }

  List<Group> groups(int side) {
    List<Group> groups = new ArrayList<>(sharedGroups());
    groups.addAll(ownGroups(side));
    return groups;
  }

  Manifest manifest() {
    Occurrences all = Occurrences.NONE;
    Occurrences first = Occurrences.NONE;
    for (Group group : sharedGroups()) {
      all = group.addTo(all, 1, workload.sides());
    }
    for (Group group : ownGroups(0)) {
      all = group.addTo(all, workload.sides(), 1);
    }
    for (Group group : groups(0)) {
      first = group.addTo(first, 1, 1);
    }
    boolean alone = workload.sides() == 1;
    return new Manifest(
        workload,
        workload.rows(),
        sharedKeys + ownKeys,
        sharedKeys,
        alone ? sharedKeys : ownKeys,
        union(),
        sharedKeys + sharedRepeats,
        alone ? workload.rows() : ownKeys + ownRepeats,
        all,
        first);
  }

  /** The ids that occur once in the first side. */
  List<Group> firstOnce() {
    List<Group> once = new ArrayList<>();
    for (Group group : groups(0)) {
      long repeats = group.rows() - group.keys();
      if (repeats < group.keys()) {
        once.add(Group.distinct(group.firstId() + repeats, group.keys() - repeats));
      }
    }
    return once;
  }

  private List<Group> sharedGroups() {
    return spread(0, sharedKeys, sharedRepeats);
  }

  private List<Group> ownGroups(int side) {
    return spread(sharedKeys + side * ownKeys, ownKeys, ownRepeats);
  }

  private List<Group> spread(long firstId, long keys, long repeats) {
    List<Group> groups;
    if (repeats == 0) {
      groups = List.of(Group.distinct(firstId, keys));
    } else if (workload.keys() == Keys.HOT) {
      groups = List.of(new Group(firstId, 1, 1 + repeats), Group.distinct(firstId + 1, keys - 1));
    } else if (workload.skew() > 0) {
      groups = zipf(firstId, keys, repeats, workload.skew());
    } else {
      groups = geometric(firstId, keys, repeats);
    }
    return groups.stream().filter(group -> group.keys() > 0).toList();
  }

  /** Keys occur once and twice as under a geometric law; the others split what is left evenly. */
  private static List<Group> geometric(long firstId, long keys, long repeats) {
    double stop = keys / (double) (keys + repeats);
    long once = Math.min(keys - 1, share(keys, stop));
    long twice = Math.min(Math.min(keys - once - 1, repeats), share(keys - once, stop));
    long more = keys - once - twice;
    return List.of(
        Group.distinct(firstId, once),
        new Group(firstId + once, twice, 2 * twice),
        new Group(firstId + once + twice, more, more + repeats - twice));
  }

  /** Zipf's law in steps: ranks 1, 2 to 3, 4 to 7 and so on each split their step's repeats. */
  private static List<Group> zipf(long firstId, long keys, long repeats, double skew) {
    int steps = Long.SIZE - Long.numberOfLeadingZeros(keys);
    double[] weightUpTo = new double[steps];
    double weight = 0;
    for (int step = 0; step < steps; step++) {
      long width = stepWidth(step, keys);
      double middleRank = (1L << step) + (width - 1) / 2.0;
      weight += width * StrictMath.pow(middleRank, -skew);
      weightUpTo[step] = weight;
    }
    List<Group> groups = new ArrayList<>();
    long given = 0;
    for (int step = 0; step < steps; step++) {
      long width = stepWidth(step, keys);
      long due = share(repeats, weightUpTo[step] / weight);
      groups.add(new Group(firstId + (1L << step) - 1, width, width + due - given));
      given = due;
    }
    return groups;
  }

  private static long stepWidth(int step, long keys) {
    return Math.min(1L << step, keys - (1L << step) + 1);
  }

  private static long share(long whole, double fraction) {
    return Math.round(whole * fraction);
  }
}

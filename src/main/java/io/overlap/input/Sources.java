package io.overlap.input;

import io.overlap.input.table.Tables;
import io.overlap.model.Input;
import io.overlap.spark.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens the inputs of a run, each by its format. */
public final class Sources {
  private Sources() {}

  /**
   * A source for each input, in their order. An input's attachment is a {@code Dataset} or a {@code
   * Function<Run, Source>}.
   */
  public static List<Source> open(
      Run run, Listing listing, List<Input> inputs, ReadSettings settings) {
    List<Origin> origins =
        inputs.stream().map(input -> Origin.of(run, listing, settings, input)).toList();
    IdleOptions.check(origins);
    // The leader's key stands for the keys that were not named. A void input has none to offer.
    Source leader = null;
    List<Optional<Source>> opened = new ArrayList<>();
    for (Origin origin : origins) {
      Optional<Source> source = open(origin, leader);
      leader = leader != null ? leader : source.orElse(null);
      opened.add(source);
    }
    List<Source> sources = new ArrayList<>();
    for (int i = 0; i < origins.size(); i++) {
      Optional<Source> source = opened.get(i);
      sources.add(source.isPresent() ? source.get() : Tables.openVoid(origins.get(i), leader));
    }
    return Tables.sideBySide(sources);
  }

  @SuppressWarnings("unchecked")
  private static Optional<Source> open(Origin origin, @Nullable Source leader) {
    Input input = origin.input();
    if (input.attachment().orElse(null) instanceof Function<?, ?> opener) {
      return Optional.of(((Function<Run, Source>) opener).apply(origin.run()));
    }
    if (origin.files().isPresent() && origin.dataFiles().isEmpty()) {
      return Optional.empty();
    }
    return origin
        .files()
        .flatMap(
            files -> KeyFiles.open(origin.run(), input, origin.format(), files, origin.settings()))
        .map(keys -> Tables.openKeys(origin, keys))
        .or(() -> Tables.open(origin, leader));
  }
}

package io.overlap.job.compare;

import static io.overlap.model.internal.Printable.counted;
import static io.overlap.model.internal.Printable.excerpt;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;

/** The labels of a comparison's inputs, and so of its regions. */
final class InputNames implements Serializable {
  /** The column that the regions' folders stand for. */
  static final String REGION_COLUMN = "region";

  private static final long serialVersionUID = 1L;
  private static final String JOINER = "+";
  private static final int MAX_FOLDER_NAME_BYTES = 255;
  private static final String WAY_OUT = " Label the inputs with --names, as --names old,new.";

  private final String[] names;

  private InputNames(List<String> names) {
    refuseClash(names, UnaryOperator.identity());
    this.names = names.toArray(String[]::new);
  }

  /** The chosen names, or else the file names, or where two of those are equal, the whole paths. */
  static InputNames forTables(List<Input> inputs, List<String> chosen) {
    List<String> names = chosenOrFileNames(inputs, chosen);
    boolean needsPaths = chosen.isEmpty() && Set.copyOf(names).size() < names.size();
    return new InputNames(needsPaths ? inputs.stream().map(InputNames::path).toList() : names);
  }

  /** The chosen names, or else the file names. Each region must get a folder of its own. */
  static InputNames forFolders(List<Input> inputs, List<String> chosen) {
    List<String> names = chosenOrFileNames(inputs, chosen);
    // Some file systems ignore letter case.
    refuseClash(names, name -> name.toLowerCase(Locale.ROOT));
    for (String name : names) {
      if (name.contains(JOINER)) {
        throw new UsageException(
            "The name %s holds a %s, which joins names in a region's folder.%s"
                .formatted(excerpt(name), JOINER, WAY_OUT));
      }
    }
    String longest =
        ExternalCatalogUtils.getPartitionPathString(REGION_COLUMN, String.join(JOINER, names));
    if (longest.getBytes(UTF_8).length > MAX_FOLDER_NAME_BYTES) {
      throw new UsageException(
          "Together the inputs' names pass the %d bytes of a folder's name.%s"
              .formatted(MAX_FOLDER_NAME_BYTES, WAY_OUT));
    }
    return new InputNames(names);
  }

  String of(int input) {
    return names[input];
  }

  /** The names of the inputs whose bits are set in a key's state. */
  List<String> ofRegion(int state) {
    return IntStream.range(0, names.length)
        .filter(input -> ((state >>> input) & 1) == 1)
        .mapToObj(this::of)
        .toList();
  }

  /** A region's value in {@link #REGION_COLUMN}. */
  String label(int state) {
    return String.join(JOINER, ofRegion(state));
  }

  private static List<String> chosenOrFileNames(List<Input> inputs, List<String> chosen) {
    if (chosen.isEmpty()) {
      return inputs.stream().map(InputNames::fileName).toList();
    }
    if (chosen.size() != inputs.size()) {
      throw new UsageException(
          "--names gives %s for %d inputs. Give one for each, with commas between."
              .formatted(counted(chosen.size(), "name"), inputs.size()));
    }
    return chosen;
  }

  private static String fileName(Input input) {
    String path = StringUtils.stripEnd(path(input), "/");
    return path.isEmpty() ? "/" : path.substring(path.lastIndexOf('/') + 1);
  }

  private static String path(Input input) {
    return Printable.withoutCredentials(input.location());
  }

  private static void refuseClash(List<String> names, UnaryOperator<String> form) {
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(form.apply(name))) {
        throw new UsageException("Two inputs are named " + excerpt(name) + "." + WAY_OUT);
      }
    }
  }
}

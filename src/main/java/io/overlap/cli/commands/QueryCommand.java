package io.overlap.cli.commands;

import io.overlap.model.UsageException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Parameters;

/** A command that tests an input, or keys given with {@code --value}, against something saved. */
abstract class QueryCommand extends RowsCommand {
  private static final Set<String> OPTIONS_OF_VALUES =
      Set.of("--value", "--absent", "--count", "--conf", "--verbose");

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "INPUT",
      description = "A file, a folder or a quoted glob.")
  @Nullable String keys;

  /** The options besides the usual ones that go with {@code --value}. */
  abstract Set<String> optionsOfValues();

  /** The lines of the result for the keys given with {@code --value}. It starts no Spark. */
  abstract List<String> keptValues();

  @Override
  public final void run() {
    var parsed = spec.commandLine().getParseResult();
    if (parsed.hasMatchedOption("--value") == (keys != null)) {
      throw new UsageException("Give either an INPUT or keys with --value.");
    }
    if (keys != null) {
      super.run();
      return;
    }
    for (OptionSpec option : parsed.matchedOptions()) {
      String name = option.longestName();
      if (!OPTIONS_OF_VALUES.contains(name) && !optionsOfValues().contains(name)) {
        throw new UsageException(name + " does not go with --value. Put the keys in a file.");
      }
    }
    List<String> kept = keptValues();
    console().caller().ifPresent(caller -> caller.take(kept));
    List<String> lines = outputOptions.count ? List.of(String.valueOf(kept.size())) : kept;
    console().print(lines.stream().map(line -> line + "\n").collect(Collectors.joining()));
  }
}

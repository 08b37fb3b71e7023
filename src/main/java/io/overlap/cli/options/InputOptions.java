package io.overlap.cli.options;

import io.overlap.cli.console.Console;
import io.overlap.model.BadRecords;
import io.overlap.model.Input;
import io.overlap.model.Normalization;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** The flags that say how inputs are read. Each also has forms for a side and for one input. */
public final class InputOptions {
  private static final String BOTH = "--";
  private static final String LEFT = "--left-";
  private static final String RIGHT = "--right-";
  private static final Pattern NUMBERED = Pattern.compile("--input([1-9]\\d{0,5})-");

  private static final Map<Flag, Flag> OPPOSITES =
      Map.of(
          Flag.KEY,
          Flag.KEY_EXPR,
          Flag.KEY_EXPR,
          Flag.KEY,
          Flag.HEADER,
          Flag.NO_HEADER,
          Flag.NO_HEADER,
          Flag.HEADER);

  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  private enum Times {
    ONCE,
    REPEATED
  }

  private enum Flag {
    FORMAT(
        "NAME",
        Times.ONCE,
        Input::withFormat,
        "text, csv, tsv, jsonl, parquet, orc, u32le, i64le, roaring, roaring64, table, or a Spark"
            + " data source. Default: by suffix, else text."),
    KEY(
        "COL[,COL...]",
        Times.REPEATED,
        InputOptions::withMoreColumns,
        "The key's columns. Default: all of the first input's."),
    KEY_EXPR(
        "SQL", Times.ONCE, Input::withKeyExpression, "Compute the key by a Spark SQL expression."),
    WHERE("SQL", Times.ONCE, Input::withWhere, "Read only the rows that meet a condition."),
    NORMALIZE(
        "STEP[,STEP...]",
        Times.REPEATED,
        InputOptions::withMoreSteps,
        "Rewrite keys, in order, by trim, lower, nfc, md5, sha1 or sha256."),
    ENCODING(
        "NAME",
        Times.ONCE,
        Input::withEncoding,
        "The charset of text, or 'bytes'. Default: UTF-8."),
    DELIMITER(
        "CHAR",
        Times.ONCE,
        (input, value) -> input.withDelimiter(delimiter(value)),
        "What separates cells: a character, or 'tab'. Default: the header tells."),
    NULL(
        "TEXT",
        Times.ONCE,
        Input::withNullText,
        "The unquoted cell of CSV that is null, such as '\\N'. Default: an empty cell."),
    NO_HEADER(
        "",
        Times.ONCE,
        (input, value) -> input.withoutHeader(),
        "The first line of CSV is data. Columns go by position, from 1."),
    HEADER(
        "",
        Times.ONCE,
        (input, value) -> input.withHeader(),
        "The first line of CSV is a header, even if it looks like data."),
    SKIP_LINES(
        "N",
        Times.ONCE,
        (input, value) -> input.withSkipLines(lineCount(value)),
        "Pass over N lines at the top of each CSV file."),
    OPTIONAL_KEY(
        "",
        Times.ONCE,
        (input, value) -> input.withOptionalKey(),
        "A file may lack a key column, which is then null in its rows."),
    BAD_RECORDS(
        "ACTION",
        Times.ONCE,
        (input, value) -> input.withBadRecords(badRecords(value)),
        "fail (default) or skip."),
    OPTION(
        "KEY=VALUE",
        Times.REPEATED,
        InputOptions::withOption,
        "For Spark's data source. Repeatable. Each flag from --format to here also has the forms"
            + " --left-X for the first input, --right-X for the others, and --input1-X, --input2-X"
            + " and so on for one input.");

    private final String label;
    private final Times times;

    @SuppressWarnings("ImmutableEnumChecker") // None of the functions has state.
    private final BiFunction<Input, String, Input> change;

    private final String help;

    Flag(String label, Times times, BiFunction<Input, String, Input> change, String help) {
      this.label = label;
      this.times = times;
      this.change = change;
      this.help = help;
    }

    String named(String prefix) {
      return prefix + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    OptionSpec option(String prefix) {
      OptionSpec.Builder option =
          OptionSpec.builder(named(prefix)).description(help).hidden(!prefix.equals(BOTH));
      if (label.isEmpty()) {
        return option.type(boolean.class).arity("0").build();
      }
      option.paramLabel(label).arity("1");
      return times == Times.ONCE
          ? option.type(String.class).build()
          : option.type(List.class).auxiliaryTypes(String.class).build();
    }
  }

  /** Declares the flags, which as fields would each have to be written out three times. */
  @Spec
  void declareIn(CommandSpec mixin) {
    for (Flag flag : Flag.values()) {
      Stream.of(BOTH, LEFT, RIGHT).map(flag::option).forEach(mixin::addOption);
    }
  }

  /**
   * Declares the forms such as {@code --input3-key} for each number that the arguments use, in
   * {@code command} and below it. There is no highest number, so they cannot be declared earlier.
   */
  public static void declareNumbered(CommandSpec command, String[] arguments) {
    command.subcommands().values().forEach(sub -> declareNumbered(sub.getCommandSpec(), arguments));
    if (command.findOption(Flag.KEY.named(LEFT)) != null) {
      Stream.of(arguments)
          .map(NUMBERED::matcher)
          .filter(Matcher::lookingAt)
          .map(Matcher::group)
          .distinct()
          .flatMap(prefix -> Stream.of(Flag.values()).map(flag -> flag.option(prefix)))
          .forEach(command::addOption);
    }
  }

  /** An input for each location; the first is the left side. */
  public List<Input> inputs(List<String> locations) {
    checkEachFlagHasAnInput(locations.size());
    Console console = Console.of(command);
    List<Input> plain = console.pipes().inputs(locations);
    List<Input> inputs =
        IntStream.range(0, locations.size()).mapToObj(i -> withFlags(plain.get(i), i)).toList();
    console.addInputs(inputs);
    return inputs;
  }

  private void checkEachFlagHasAnInput(int inputs) {
    for (OptionSpec option : command.commandLine().getParseResult().matchedOptions()) {
      String name = option.longestName();
      Matcher numbered = NUMBERED.matcher(name);
      if (name.startsWith(RIGHT) && inputs < 2) {
        throw new UsageException(
            "%s is for the inputs after the first, and there is none. Use %s."
                .formatted(name, name.replace(RIGHT, BOTH)));
      }
      if (numbered.lookingAt() && Integer.parseInt(numbered.group(1)) > inputs) {
        throw new UsageException(
            "%s is for input %s, and the command has %s. A folder or a quoted glob counts as one."
                .formatted(name, numbered.group(1), Printable.counted(inputs, "input")));
      }
    }
  }

  private Input withFlags(Input plain, int index) {
    List<String> prefixes = List.of("--input%s-".formatted(index + 1), index == 0 ? LEFT : RIGHT);
    Input input = plain;
    for (Flag flag : Flag.values()) {
      for (String value : values(flag, prefixInForce(flag, prefixes))) {
        input = flag.change.apply(input, value);
      }
    }
    return input;
  }

  /**
   * The first of {@code prefixes} under which the flag or its opposite is given, or else the plain
   * one. So an input's own form replaces its side's, and that replaces the plain form.
   */
  private String prefixInForce(Flag flag, List<String> prefixes) {
    Flag opposite = OPPOSITES.getOrDefault(flag, flag);
    String prefix =
        prefixes.stream()
            .filter(each -> isGiven(flag, each) || isGiven(opposite, each))
            .findFirst()
            .orElse(BOTH);
    if (opposite != flag && isGiven(flag, prefix) && isGiven(opposite, prefix)) {
      throw new UsageException(
          "%s and %s %s. Keep one."
              .formatted(
                  flag.named(prefix),
                  opposite.named(prefix),
                  flag == Flag.KEY ? "both give the key" : "contradict each other"));
    }
    return prefix;
  }

  private boolean isGiven(Flag flag, String prefix) {
    return !values(flag, prefix).isEmpty();
  }

  private List<String> values(Flag flag, String prefix) {
    OptionSpec option = command.findOption(flag.named(prefix));
    Object value = option == null ? null : option.getValue();
    if (value instanceof List<?> several) {
      return several.stream().map(String::valueOf).toList();
    }
    return value == null || value.equals(false) ? List.of() : List.of(value.toString());
  }

  /** The names in a flag's value. A comma between backticks is part of a name. */
  public static Stream<String> columnNames(String names) {
    return splitOutsideBackticks(names, ',').map(name -> name.replace("`", ""));
  }

  /** The parts keep their backticks. */
  public static Stream<String> splitOutsideBackticks(String text, char separator) {
    return Arrays.stream(text.split(separator + "(?=[^`]*(?:`[^`]*`[^`]*)*$)", -1));
  }

  private static Input withMoreColumns(Input input, String names) {
    return input.withKey(Stream.concat(input.key().stream(), columnNames(names)).toList());
  }

  private static Input withMoreSteps(Input input, String steps) {
    return input.withNormalization(
        Stream.concat(input.normalization().stream(), Normalization.parse(steps).stream())
            .toList());
  }

  private static Input withOption(Input input, String pair) {
    int equals = pair.indexOf('=');
    if (equals < 0) {
      throw new UsageException("--option takes KEY=VALUE, and one was given with no '='.");
    }
    return input.withOption(pair.substring(0, equals), pair.substring(equals + 1));
  }

  private static char delimiter(String value) {
    if (value.equalsIgnoreCase("tab") || value.equals("\\t")) {
      return '\t';
    }
    if (value.length() != 1) {
      throw new UsageException(
          "--delimiter takes one character or 'tab', not %s.".formatted(Printable.excerpt(value)));
    }
    return value.charAt(0);
  }

  private static int lineCount(String value) {
    try {
      return Integer.parseInt(value);
    } catch (NumberFormatException notANumber) {
      throw new UsageException(
          "--skip-lines takes a number, not %s.".formatted(Printable.excerpt(value)), notANumber);
    }
  }

  private static BadRecords badRecords(String value) {
    for (BadRecords action : BadRecords.values()) {
      if (action.name().equalsIgnoreCase(value)) {
        return action;
      }
    }
    throw new UsageException(
        "--bad-records takes fail or skip, not %s.".formatted(Printable.excerpt(value)));
  }
}

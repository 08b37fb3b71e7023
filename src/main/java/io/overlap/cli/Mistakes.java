package io.overlap.cli;

import io.overlap.model.UsageException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** What the parser found wrong with a command line, and what to write instead. */
final class Mistakes {
  // After a misspelt --option, its KEY=VALUE would be quoted as an unmatched argument.
  private static final Pattern ASSIGNED_VALUE = Pattern.compile("(?<='[\\w.-]{1,99}=)[^']+");
  private static final Set<Class<?>> WHOLE_NUMBERS =
      Set.of(int.class, long.class, Integer.class, Long.class);

  private Mistakes() {}

  static String explain(ParameterException mistake) {
    if (mistake.getCause() instanceof UsageException known) {
      return (mistake.getArgSpec() instanceof OptionSpec option ? option.longestName() + ": " : "")
          + known.getMessage();
    }
    String message = String.valueOf(mistake.getMessage());
    if (message.equals("Missing required subcommand")) {
      return "Give a command: %s.".formatted(commandsOf(mistake.getCommandLine()));
    }
    if (message.startsWith("Missing required")) {
      // It quotes the help's labels, and nothing that was typed.
      return message;
    }
    if (mistake instanceof UnmatchedArgumentException unmatched) {
      message = unmatched(unmatched);
    } else if (mistake.getArgSpec() instanceof OptionSpec option && mistake.getValue() != null) {
      message = wrongValue(option, mistake.getValue()).orElse(message);
    }
    return ASSIGNED_VALUE.matcher(message).replaceAll("***");
  }

  private static String unmatched(UnmatchedArgumentException mistake) {
    CommandLine command = mistake.getCommandLine();
    String word = mistake.getUnmatched().get(0);
    if (mistake.isUnknownOption()) {
      return unknownOption(command.getCommandSpec(), word.split("=", 2)[0]);
    }
    if (!command.getSubcommands().isEmpty()) {
      return "'%s' is not a command. Give %s.".formatted(word, commandsOf(command));
    }
    return ("'%s' is an argument too many. Put quotes around a glob or a value with blanks, and"
            + " name several files by their folder or a glob.")
        .formatted(word);
  }

  private static String unknownOption(CommandSpec command, String name) {
    List<String> takers =
        below(command.root())
            .filter(other -> other.optionsMap().containsKey(name))
            .map(other -> other.qualifiedName().substring(command.root().name().length() + 1))
            .toList();
    return "%s has no option %s.".formatted(command.qualifiedName(), name)
        + (takers.isEmpty() ? "" : " It goes after %s.".formatted(oneOf(takers)));
  }

  private static Stream<CommandSpec> below(CommandSpec command) {
    return command.subcommands().values().stream()
        .map(CommandLine::getCommandSpec)
        .flatMap(child -> Stream.concat(Stream.of(child), below(child)));
  }

  private static Optional<String> wrongValue(OptionSpec option, String value) {
    String name = option.longestName();
    if (option.type().isEnum()) {
      List<String> choices =
          Arrays.stream(option.type().getEnumConstants())
              .map(choice -> choice.toString().toLowerCase(Locale.ROOT))
              .toList();
      return Optional.of("%s takes %s, not '%s'.".formatted(name, oneOf(choices), value));
    }
    if (WHOLE_NUMBERS.contains(option.type())) {
      String wanted = value.matches("-?\\d+") ? "a number of fewer digits" : "a whole number";
      return Optional.of("%s takes %s, not '%s'.".formatted(name, wanted, value));
    }
    return option.typeInfo().isMap()
        ? Optional.of(name + " takes KEY=VALUE, and one was given with no '='.")
        : Optional.empty();
  }

  private static String commandsOf(CommandLine command) {
    return oneOf(command.getSubcommands().keySet());
  }

  private static String oneOf(Collection<String> choices) {
    return String.join(", ", choices).replaceFirst(", (?=[^,]*$)", " or ");
  }
}

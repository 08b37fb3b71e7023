package io.overlap.cli.commands;

import io.overlap.cli.console.Console;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command that does something has in common. */
@Command(sortOptions = false, abbreviateSynopsis = true)
public abstract class Subcommand implements Runnable {
  @Spec CommandSpec spec;

  public final Console console() {
    Console console = Console.of(spec);
    console.setCommand(spec.qualifiedName());
    return console;
  }
}

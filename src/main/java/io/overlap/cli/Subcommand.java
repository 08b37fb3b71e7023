package io.overlap.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command that does something has in common. */
@Command(sortOptions = false, abbreviateSynopsis = true)
abstract class Subcommand implements Runnable {
  @Spec CommandSpec spec;

  final Console console() {
    Console console = ((RootCommand) spec.root().userObject()).console();
    console.setCommand(spec.qualifiedName());
    return console;
  }
}

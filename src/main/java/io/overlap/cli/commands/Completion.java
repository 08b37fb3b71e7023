package io.overlap.cli.commands;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;

/** A step of the build: writes the completion script for Bash and Zsh to the file that is named. */
public final class Completion {
  private Completion() {}

  public static void main(String[] arguments) throws IOException {
    var commands = new CommandLine(new RootCommand(OutputStream.nullOutputStream(), System.err));
    // Picocli turns off the shell's completion of file names, as our paths are strings to it.
    String script =
        AutoComplete.bash("overlap", commands).replace("compopt +o default", "compopt -o default");
    Files.writeString(Path.of(arguments[0]), script);
  }
}

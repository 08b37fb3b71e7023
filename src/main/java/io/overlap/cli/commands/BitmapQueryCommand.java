package io.overlap.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.kernel.keys.Decimals;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.store.IntegerSetFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "query", description = "Distinct integers that are in a saved set, or are not.")
final class BitmapQueryCommand extends QueryCommand {
  @Mixin BitmapFile set;

  @Option(
      names = "--value",
      paramLabel = "N",
      description = "An integer to test without Spark, in place of INPUT. Repeatable.")
  List<String> values = new ArrayList<>();

  @Option(names = "--absent", description = "Give the integers that are not in the set.")
  boolean absent;

  @Override
  SetOperation operation(Overlap overlap) {
    Input input = inputOptions.inputs(List.of(Objects.requireNonNull(keys))).get(0);
    return absent ? set.handle(overlap).absent(input) : set.handle(overlap).present(input);
  }

  @Override
  Set<String> optionsOfValues() {
    return Set.of("--integers", "--set-format");
  }

  @Override
  List<String> keptValues() {
    long[] asked = values.stream().mapToLong(BitmapQueryCommand::parse).distinct().toArray();
    return set.read(console(), file -> linesOfKept(file, asked));
  }

  private List<String> linesOfKept(IntegerSetFile file, long[] asked) throws IOException {
    List<String> lines = new ArrayList<>();
    for (long value : asked) {
      if (file.contains(value) != absent) {
        lines.add(Long.toString(value));
      }
    }
    return lines;
  }

  private static long parse(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    long[] value = new long[1];
    if (Decimals.parse(bytes, 0, bytes.length, value, 0) != Decimals.Outcome.INTEGER) {
      throw new UsageException(
          "--value takes one signed 64-bit integer, not %s.".formatted(Printable.excerpt(text)));
    }
    return value[0];
  }
}

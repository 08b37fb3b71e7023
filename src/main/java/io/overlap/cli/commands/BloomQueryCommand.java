package io.overlap.cli.commands;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import io.overlap.api.FilterHandle;
import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.kernel.keys.KeyForms;
import io.overlap.model.Input;
import io.overlap.store.BloomFilterFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "query", description = "Distinct keys that may be in a filter, or are not.")
final class BloomQueryCommand extends QueryCommand {
  @Parameters(index = "0", paramLabel = "FILTER", description = "A saved filter.")
  String filter;

  @Option(
      names = "--value",
      paramLabel = "KEY",
      description =
          "A key to test without Spark, in place of INPUT; of several columns, as a line of CSV."
              + " Repeatable.")
  List<String> values = new ArrayList<>();

  @Option(names = "--absent", description = "Give the keys that are not in the filter.")
  boolean absent;

  @Option(
      names = "--verify",
      paramLabel = "SOURCE",
      description = "The real members, which make the answer exact. It is the right side.")
  @Nullable String members;

  @Override
  SetOperation operation(Overlap overlap) {
    FilterHandle saved = overlap.filter(filter);
    List<Input> inputs =
        inputOptions.inputs(Stream.of(keys, members).filter(Objects::nonNull).toList());
    Input first = inputs.get(0);
    if (members == null) {
      return absent ? saved.absent(first) : saved.possible(first);
    }
    return absent ? saved.absent(first, inputs.get(1)) : saved.present(first, inputs.get(1));
  }

  @Override
  Set<String> optionsOfValues() {
    return Set.of("--normalize");
  }

  @Override
  List<String> keptValues() {
    return FilterAccess.read(console(), filter, this::keptOf);
  }

  private List<String> keptOf(BloomFilterFile saved) throws IOException {
    Input reading = inputOptions.inputs(List.of("--value")).get(0);
    BloomFilterFile file =
        reading.hasOwnNormalization() ? saved.withNormalization(reading.normalization()) : saved;
    List<String> kept = new ArrayList<>();
    for (String value : new LinkedHashSet<>(values)) {
      List<String> columns = file.keyForm().columns() == 1 ? List.of(value) : cells(value);
      boolean isMissing = KeyForms.bytes(file.keyForm(), columns).length == 0;
      if (!isMissing && file.mightContain(columns) != absent) {
        kept.add(value);
      }
    }
    return kept;
  }

  private static List<String> cells(String line) {
    var settings = new CsvParserSettings();
    settings.trimValues(false);
    settings.setNullValue("");
    settings.setEmptyValue("");
    settings.setMaxCharsPerColumn(-1);
    settings.setCommentProcessingEnabled(false);
    return line.isEmpty() ? List.of("") : List.of(new CsvParser(settings).parseLine(line));
  }
}

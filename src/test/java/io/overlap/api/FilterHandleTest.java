package io.overlap.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.FilterOptions;
import io.overlap.model.FilterOutput;
import io.overlap.model.Input;
import io.overlap.model.Output;
import io.overlap.testing.Cli;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilterHandleTest {
  @TempDir Path folder;

  @Test
  void aSavedFilterIsQueriedAndGrows() throws IOException {
    Cli.file(folder, "blocked.txt", "a\nb\n");
    Cli.file(folder, "more.txt", "c\n");
    Cli.file(folder, "urls.txt", "c\nd\n");

    Overlap overlap = Overlap.on(TestSpark.session());
    overlap
        .buildFilter(
            Input.of(folder + "/blocked.txt"), FilterOptions.defaults().withExpectedKeys(1_000_000))
        .saveTo(FilterOutput.to(folder + "/blocked.bloom"));
    FilterHandle blocked = overlap.filter(folder + "/blocked.bloom");
    blocked.add(Input.of(folder + "/more.txt"), FilterOutput.inPlace());
    blocked.absent(Input.of(folder + "/urls.txt")).writeTo(Output.to(folder + "/allowed.txt"));

    assertThat(folder.resolve("allowed.txt")).hasContent("d\n");
    assertThat(blocked.open().mightContain("c")).isTrue();
  }
}

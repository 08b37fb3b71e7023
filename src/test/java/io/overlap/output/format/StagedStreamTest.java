package io.overlap.output.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.spark.Run;
import io.overlap.testing.TestSpark;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.api.java.JavaRDD;
import org.junit.jupiter.api.Test;

class StagedStreamTest {
  private static final AtomicBoolean REVERSED = new AtomicBoolean();

  @Test
  void copiesPartitionsOfAnySizeInOrder() throws IOException {
    List<String> partitions = List.of("abcdefg", "", "h", "i", "jkl", "mn", "opqrstuvwxyz");
    try (var run = new Run(TestSpark.session())) {
      var staged = new StagedStream(run, encoded(letters(run, partitions)), 3);
      assertThat(staged.records()).isEqualTo(26);
      assertThat(copied(staged)).isEqualTo(">" + String.join("", partitions));
    }
  }

  @Test
  void aLongPartitionIsShuffledOnceAndNotReadAgainForEachWindow() throws IOException {
    try (var run = new Run(TestSpark.session())) {
      String text = "abcdefghijklmnopqrstuvwxyz";
      var staged = new StagedStream(run, encoded(letters(run, List.of("", text))), 3);
      run.spark().getPersistentRDDs().values().forEach(persisted -> persisted.unpersist(true));
      REVERSED.set(true);
      assertThat(copied(staged)).isEqualTo(">" + text);
    } finally {
      REVERSED.set(false);
    }
  }

  @Test
  void neverPrintsARecordTwiceAfterAPartitionIsLost() throws IOException {
    try (var run = new Run(TestSpark.session())) {
      JavaRDD<Chunk> small = letters(run, List.of("ab"));
      JavaRDD<Chunk> large = letters(run, List.of("abcdef"));
      var inOneWindow = new StagedStream(run, encoded(small), 3);
      var inTwoWindows = new StagedStream(run, encoded(large), 3);
      run.spark().getPersistentRDDs().values().stream()
          .filter(persisted -> persisted.id() > large.id())
          .forEach(persisted -> persisted.unpersist(true));
      REVERSED.set(true);

      assertThat(copied(inOneWindow)).isEqualTo(">ba");
      assertThatThrownBy(() -> copied(inTwoWindows)).hasMessageContaining("An executor was lost");
    } finally {
      REVERSED.set(false);
    }
  }

  private static JavaRDD<Chunk> letters(Run run, List<String> partitions) {
    return run.spark()
        .parallelize(partitions, partitions.size())
        .map(text -> REVERSED.get() ? new StringBuilder(text).reverse().toString() : text)
        .flatMap(
            text ->
                text.chars()
                    .mapToObj(letter -> new Chunk(1, new byte[] {(byte) letter}))
                    .iterator());
  }

  private static EncodedResult encoded(JavaRDD<Chunk> chunks) {
    return new EncodedResult(chunks, new byte[] {'>'}, "");
  }

  private static String copied(StagedStream staged) throws IOException {
    var out = new ByteArrayOutputStream();
    staged.copyTo(out);
    return out.toString(UTF_8);
  }
}

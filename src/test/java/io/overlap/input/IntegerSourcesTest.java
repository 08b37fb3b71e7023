package io.overlap.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.input.records.ReadSettings;
import io.overlap.model.BadRecords;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.spark.Run;
import io.overlap.testing.IntegerShape;
import io.overlap.testing.RoaringOracle;
import io.overlap.testing.Scans;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IntegerSourcesTest {
  private final Run run = new Run(TestSpark.session());

  @TempDir Path dir;

  @AfterEach
  void closeRun() {
    run.close();
  }

  @Test
  void textMayBePaddedSignedAndMarkedAsPeopleSaveIt() throws IOException {
    Path file = dir.resolve("a.txt");
    Files.writeString(file, "\uFEFF 7\r\n+007\t\n\n   \n-0\r-9223372036854775808\nx\n1e3\n12");
    Input input = Input.of(file.toString()).withBadRecords(BadRecords.SKIP);
    var scan = Scans.of(run, input, new ReadSettings(100, 100, true), 16);

    assertThat(
            scan.keys()
                .flatMap(
                    keys ->
                        IntStream.range(0, keys.size())
                            .mapToObj(i -> new String(keys.copyOf(i), UTF_8))
                            .iterator())
                .collect())
        .containsExactly("7", "7", "0", "-9223372036854775808", "12");
    assertThat(scan.counts())
        .extracting(c -> c.rows, c -> c.missingKeys, c -> c.badRecords)
        .containsExactly(9L, 2L, 2L);
  }

  @Test
  void rawValuesSurviveSplitsThatCutThroughThem() throws IOException {
    long[] values = IntegerShape.RANDOM_64.draw(40_001, 1);
    ByteBuffer bytes = ByteBuffer.allocate(values.length * 8).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(values);
    Path file = Files.write(dir.resolve("a.bin"), bytes.array());
    long[] halves = new long[values.length * 2];
    Arrays.setAll(halves, i -> Integer.toUnsignedLong(bytes.getInt(i * 4)));

    assertThat(read(raw(file, 8), 130_001)).isEqualTo(values);
    assertThat(read(raw(file, 4), 130_001)).isEqualTo(halves);
    assertThat(read(raw(gzip(bytes.array()), 8), 1000)).isEqualTo(values);
  }

  @Test
  void aRawFileOfOddLengthIsRefusedByName() throws IOException {
    Path file = Files.write(dir.resolve("a.bin"), new byte[12]);
    assertThatThrownBy(() -> read(raw(file, 8), 1000))
        .isInstanceOf(UsageException.class)
        .hasMessageStartingWith(file + " holds 12 bytes, which is not a whole number of 8-byte");
    Path packed = gzip(new byte[7]);
    assertThatThrownBy(() -> read(raw(packed, 4), 1000))
        .hasMessageContaining(packed + " holds 7 bytes");
  }

  @Test
  void aSavedSetIsReadInSignedOrderAcrossSplits() throws IOException {
    long[] values =
        Arrays.stream(IntegerShape.CLUSTERS.draw(60_000, 1)).sorted().distinct().toArray();
    Path file = RoaringOracle.write(dir.resolve("a.roaring64"), values);
    Scan scan = Scans.of(run, Input.of(file.toString()), 40_000);

    assertThat(scan.values().getNumPartitions()).isGreaterThan(5);
    assertThat(Scans.values(scan.values())).isEqualTo(values);
  }

  private Path gzip(byte[] bytes) throws IOException {
    Path file = dir.resolve("a.bin.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(bytes);
    }
    return file;
  }

  private static Input raw(Path file, int valueBytes) {
    return Input.of(file.toString()).withFormat(valueBytes == 4 ? "u32le" : "i64le");
  }

  private long[] read(Input input, long splitBytes) {
    return Scans.values(Scans.of(run, input, splitBytes).values());
  }
}

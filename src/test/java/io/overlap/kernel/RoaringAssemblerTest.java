package io.overlap.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.RoaringFormat;
import io.overlap.testing.IntegerShape;
import io.overlap.testing.RoaringOracle;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RoaringAssemblerTest {
  @TempDir Path dir;

  @ParameterizedTest
  @EnumSource
  void writesTheBytesThatTheLibraryWrites(IntegerShape shape) throws IOException {
    long[] values = shape.draw(50_000, 1);
    check(RoaringFormat.ROARING64, values);
    check(RoaringFormat.ROARING, Arrays.stream(values).map(value -> value & 0xFFFFFFFFL).toArray());
  }

  @ParameterizedTest
  @EnumSource
  void writesEmptyFullAndBorderlineContainers(RoaringFormat format) throws IOException {
    check(format, new long[0]);
    check(format, LongStream.range(65_000, 4 * 65_536 + 64).toArray());
    check(format, LongStream.range(0, 4096).map(i -> i * 2).toArray());
    check(format, LongStream.range(0, 4097).map(i -> i * 2).toArray());
  }

  private void check(RoaringFormat format, long[] values) throws IOException {
    long[] unsigned =
        Arrays.stream(values)
            .distinct()
            .map(value -> value ^ Long.MIN_VALUE)
            .sorted()
            .map(value -> value ^ Long.MIN_VALUE)
            .toArray();
    var file = new ByteArrayOutputStream();
    RoaringAssembler.assemble(parts(unsigned), format, file);
    Path expected = RoaringOracle.write(dir.resolve("expected." + format), unsigned);
    assertThat(file.toByteArray()).isEqualTo(Files.readAllBytes(expected));
  }

  /** Parts of whole containers, with an empty part after each. */
  private static List<RoaringAssembler.Part> parts(long[] values) throws IOException {
    List<RoaringAssembler.Part> parts = new ArrayList<>();
    for (int at = 0; at < values.length; ) {
      var bytes = new ByteArrayOutputStream();
      try (var writer = new RoaringPartWriter(bytes)) {
        int atLeast = at + 3000;
        do {
          writer.add(values[at++]);
        } while (at < values.length && (at < atLeast || values[at] >> 16 == values[at - 1] >> 16));
      }
      parts.add(() -> new ByteArrayInputStream(bytes.toByteArray()));
      parts.add(ByteArrayInputStream::nullInputStream);
    }
    return parts;
  }
}

package io.overlap.kernel.roaring;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.RoaringFormat;
import io.overlap.testing.IntegerShape;
import io.overlap.testing.RoaringOracle;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
    List<byte[]> parts = new ArrayList<>();
    var writer = new RoaringPartWriter(format, parts::add);
    Arrays.stream(unsigned).forEach(writer::add);
    writer.finish();
    Set<Integer> buckets = new HashSet<>();
    RoaringAssembler.forEachUpperHalf(parts.iterator(), buckets::add);
    file.writeBytes(RoaringAssembler.preamble(format, buckets.size()));
    var assembler = new RoaringAssembler(format, parts.iterator(), parts.iterator());
    for (byte[] piece; (piece = assembler.nextPiece()) != null; ) {
      file.writeBytes(piece);
    }
    Path expected = RoaringOracle.write(dir.resolve("expected." + format), unsigned);
    assertThat(file.toByteArray()).isEqualTo(Files.readAllBytes(expected));
  }
}

package io.overlap.kernel.integers;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.testing.IntegerShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ValuePackerTest {
  private static final int BUCKETS = 16;
  private static final long ROOMY = 48 << 20;

  @ParameterizedTest
  @EnumSource
  void everyValueReachesItsCellsBucketAsOftenAsItCounts(IntegerShape shape) {
    long[] values = shape.draw(400_000, 1);
    for (long bufferBytes : new long[] {0, 100_000, ROOMY}) {
      assertThat(atMostThrice(unpack(pack(values, bufferBytes))))
          .as("with %d bytes", bufferBytes)
          .isEqualTo(atMostThrice(values));
    }
  }

  @Test
  void random32BitValuesTakeUnderTwoBytesAndAreSharedEvenly() {
    long[] values = new SplittableRandom(1).longs(4_000_000, 0, 1L << 32).toArray();
    long[] bytes = new long[BUCKETS];
    pack(values, ROOMY).forEach(block -> bytes[block.bucket()] += block.streamBytes());

    assertThat(Arrays.stream(bytes).max().orElseThrow()).isLessThan(2L * values.length / BUCKETS);
  }

  @Test
  void aDenseBandWinsItsSlotFromScatteredValuesAndCollapses() {
    var random = new SplittableRandom(2);
    long[] values =
        LongStream.concat(random.longs(50_000), random.longs(3_000_000, 1000, 60_000)).toArray();

    assertThat(pack(values, ROOMY).stream().mapToLong(Block::streamBytes).sum())
        .isLessThan(50_000 * Long.BYTES + 400_000);
  }

  private static List<Block> pack(long[] values, long bufferBytes) {
    List<Block> blocks = new ArrayList<>();
    var packer = new ValuePacker(Selection.occurs(1, 1), 5, BUCKETS, bufferBytes, blocks::add);
    var batch = new ValueBatch();
    for (int first = 0; first < values.length; first += ValueBatch.CAPACITY) {
      batch.setSize(Math.min(ValueBatch.CAPACITY, values.length - first));
      System.arraycopy(values, first, batch.values(), 0, batch.size());
      packer.add(batch);
    }
    packer.finish();
    return blocks;
  }

  private static long[] unpack(List<Block> blocks) {
    LongStream.Builder all = LongStream.builder();
    var decoder = new ValueBlocks();
    int[] offsets = new int[OffsetCodec.CAPACITY];
    for (Block block : blocks) {
      LongConsumer take =
          value -> {
            if (ValueCells.bucketOf(ValueCells.of(value), BUCKETS) == block.bucket()
                && ValueBlocks.sideOf(block) == 5) {
              all.add(value);
            }
          };
      if (ValueBlocks.formOf(block) == ValueBlocks.Form.OFFSETS) {
        long first = ValueBlocks.placeOf(block) * ValueCells.SPAN;
        int count = new OffsetCodec(ValueCells.BITS).decode(block.bytes(), offsets);
        Arrays.stream(offsets, 0, count).forEach(offset -> take.accept(first + offset));
      } else {
        ValueChunk chunk = decoder.chunk(block);
        for (ValueBatch batch = chunk.nextBatch(); batch != null; batch = chunk.nextBatch()) {
          Arrays.stream(batch.values(), 0, batch.size()).forEach(take);
        }
      }
    }
    return all.build().toArray();
  }

  private static long[] atMostThrice(long[] values) {
    long[] sorted = Arrays.stream(values).sorted().toArray();
    return IntStream.range(0, sorted.length)
        .filter(i -> i < Selection.MANY || sorted[i - Selection.MANY] != sorted[i])
        .mapToLong(i -> sorted[i])
        .toArray();
  }
}

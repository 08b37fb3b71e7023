package io.overlap.kernel.integers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class OffsetCodecTest {
  @Test
  void givesBackTheSameMultisetAtEveryWidthAndSize() {
    var random = new SplittableRandom(1);
    for (int bits = 16; bits <= 26; bits++) {
      var codec = new OffsetCodec(bits);
      int span = 1 << bits;
      for (int count : new int[] {1, 2, 7, 63, 64, 200, 2047, 2048, 5000, OffsetCodec.CAPACITY}) {
        check(codec, random.ints(count, 0, span).toArray());
        check(codec, random.ints(count, span - 3, span).toArray());
        check(codec, new int[count]);
      }
    }
  }

  @Test
  void aFullPieceOfThe32BitRangeTakesElevenBitsAValue() {
    int[] offsets = new SplittableRandom(2).ints(OffsetCodec.CAPACITY, 0, 1 << 22).toArray();
    assertThat(new OffsetCodec(22).encode(offsets, offsets.length))
        .hasSize(Long.BYTES + Integer.BYTES + offsets.length * 11 / 8);
  }

  private static void check(OffsetCodec codec, int[] offsets) {
    int[] decoded = new int[OffsetCodec.CAPACITY];
    int count = codec.decode(codec.encode(offsets, offsets.length), decoded);
    assertThat(Arrays.stream(decoded, 0, count).sorted().toArray())
        .isEqualTo(Arrays.stream(offsets).sorted().toArray());
  }
}

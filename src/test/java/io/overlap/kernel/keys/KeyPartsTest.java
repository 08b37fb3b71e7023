package io.overlap.kernel.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class KeyPartsTest {
  @Provide
  Arbitrary<byte[][]> parts() {
    return Arbitraries.bytes()
        .between((byte) -1, (byte) 3)
        .array(byte[].class)
        .ofMaxSize(3)
        .array(byte[][].class)
        .ofSize(3);
  }

  @Property(seed = "1")
  void splittingUndoesJoining(@ForAll("parts") byte[][] parts) {
    byte[] key = KeyParts.join(parts);
    assertThat(KeyParts.split(key, 0, key.length, 3)).isDeepEqualTo(parts);
  }

  @Property(seed = "1")
  void keysSortColumnByColumn(@ForAll("parts") byte[][] left, @ForAll("parts") byte[][] right) {
    assertThat(Integer.signum(Arrays.compareUnsigned(KeyParts.join(left), KeyParts.join(right))))
        .isEqualTo(Integer.signum(Arrays.compare(left, right, Arrays::compareUnsigned)));
  }

  @Test
  void theLayoutIsFixed() {
    assertThat(KeyParts.join(new byte[] {'a', 0}, new byte[0], new byte[] {1}))
        .containsExactly('a', 1, 1, 0, 0, 1, 2);
    assertThat(KeyParts.join(new byte[] {0, 1})).containsExactly(0, 1);
    assertThat(KeyParts.join(new byte[0], new byte[0])).isEmpty();
  }
}

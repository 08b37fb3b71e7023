package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.model.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

class RegionTallyTest {
  @Test
  void mergingInAnyOrderGivesTheSameCountsAndSamples() {
    IntUnaryOperator states = key -> 1 << (key % 32);
    RegionTally whole = tally(3, 0, 6400, states);
    RegionTally merged = tally(3, 4000, 6400, states).mergeInPlace(tally(3, 0, 4000, states));

    assertThat(merged.states()).hasSize(32);
    for (int bit = 0; bit < 32; bit++) {
      int state = 1 << bit;
      assertThat(merged.count(state)).isEqualTo(200);
      assertThat(merged.samples(state))
          .hasSize(3)
          .containsExactlyElementsOf(whole.samples(state))
          .allMatch(key -> states.applyAsInt(Integer.parseInt(new String(key, UTF_8))) == state);
    }
  }

  @Test
  void manyRegionsGetFewerSamplesEach() {
    RegionTally tally = tally(100, 0, 200_000, key -> 1 + key % 30_000);
    assertThat(tally.samples(1)).hasSize(2);
  }

  @Test
  void regionsPastTheLimitAreRefused() {
    RegionTally full = tally(0, 0, RegionTally.MAX_REGIONS, key -> key + 1);
    assertThatThrownBy(() -> full.mergeInPlace(tally(0, 0, 1, key -> -1)))
        .isInstanceOf(UsageException.class)
        .hasMessage(
            "These inputs make more than 65,536 regions. Compare at most 16 of them at a time.");
  }

  private static RegionTally tally(int samples, int from, int to, IntUnaryOperator states) {
    List<KeyBatch> batches = new ArrayList<>();
    for (int key = from; key < to; key++) {
      if ((key - from) % KeyBatch.CAPACITY == 0) {
        batches.add(new KeyBatch());
      }
      KeyBatch batch = batches.get(batches.size() - 1);
      byte[] bytes = Integer.toString(key).getBytes(UTF_8);
      batch.addCopy(bytes, 0, bytes.length);
      batch.setState(batch.size() - 1, states.applyAsInt(key));
    }
    return new RegionTally(samples).addAll(batches);
  }
}

package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.overlap.testing.Batches;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class KeyPackerTest {
  @Property(tries = 60, seed = "1")
  void givesEachBucketItsKeysInOrder(@ForAll long seed, @ForAll boolean ownStates) {
    var random = new Random(seed);
    int bucketCount = 1 << random.nextInt(17);
    var packer =
        new KeyPacker(
            bucketCount,
            1L << random.nextInt(22),
            ownStates ? KeyPacker.OWN_STATES : 7,
            KeyPacker.Layout.PLAIN);
    List<String> keys = new ArrayList<>(Batches.random(random, 2500, 5000));
    for (int length : new int[] {127, 128, 16_383, 16_384, 40_000}) {
      keys.add(random.nextInt(keys.size()), "k".repeat(length));
    }
    Map<Integer, List<String>> expected = new HashMap<>();
    List<Block> blocks = new ArrayList<>();
    for (KeyBatch batch : Batches.of(keys, 7)) {
      int[] buckets = random.ints(batch.size(), 0, bucketCount).toArray();
      List<String> texts = Batches.keys(batch);
      for (int i = 0; i < buckets.length; i++) {
        batch.setState(i, ownStates ? random.nextInt() : 7);
        expected
            .computeIfAbsent(buckets[i], none -> new ArrayList<>())
            .add(texts.get(i) + "/" + batch.state(i));
      }
      packer.add(batch, buckets, blocks::add);
    }
    for (Block block = packer.flushNext(); block != null; block = packer.flushNext()) {
      blocks.add(block);
    }
    assertThat(unpack(blocks)).isEqualTo(expected);
  }

  @Test
  void keepsToItsBudgetWithManyBuckets() {
    assertThat(KeyPacker.memoryBytes(50_000, 1 << 20)).isLessThanOrEqualTo(1 << 20);
    assertThat(KeyPacker.memoryBytes(1 << 20, 32 << 20)).isLessThanOrEqualTo(32 << 20);
  }

  @Test
  void noticesABlockThatIsCutOrDamaged() throws IOException {
    var stream = new ByteArrayOutputStream();
    new Block(3, 5, new byte[] {2, 'h', 'i'}).writeTo(new DataOutputStream(stream));
    byte[] whole = stream.toByteArray();
    assertThat(read(whole).bytes()).containsExactly(2, 'h', 'i');
    assertThat(read(new byte[0])).isNull();
    for (int at = 1; at < whole.length; at++) {
      byte[] cut = Arrays.copyOf(whole, at);
      byte[] damaged = whole.clone();
      damaged[at] ^= 1;
      assertThatIOException().isThrownBy(() -> read(cut)).isNotInstanceOf(EOFException.class);
      assertThatIOException().isThrownBy(() -> read(damaged)).isNotInstanceOf(EOFException.class);
    }
  }

  @Test
  void allocatesNothingForADamagedLength() throws IOException {
    var stream = new ByteArrayOutputStream();
    new Block(0, 0, new byte[0x030201]).writeTo(new DataOutputStream(stream));
    byte[] damaged = stream.toByteArray();
    // No JVM gives an array of this length, whatever its heap.
    int lengthAt = new String(damaged, ISO_8859_1).indexOf("\1\2\3\0");
    Words.putInt(damaged, lengthAt, Integer.MAX_VALUE);
    assertThatIOException().isThrownBy(() -> read(damaged)).withMessageContaining("damaged");
  }

  private static Block read(byte[] bytes) throws IOException {
    return Block.readFrom(new DataInputStream(new ByteArrayInputStream(bytes)));
  }

  private static Map<Integer, List<String>> unpack(List<Block> blocks) {
    Map<Integer, List<Block>> byBucket = new HashMap<>();
    blocks.forEach(
        block -> byBucket.computeIfAbsent(block.bucket(), none -> new ArrayList<>()).add(block));
    Map<Integer, List<String>> found = new HashMap<>();
    byBucket.forEach(
        (bucket, own) -> {
          var unpacker = new KeyUnpacker(own.iterator());
          for (KeyBatch batch = unpacker.next(); batch != null; batch = unpacker.next()) {
            List<String> texts = Batches.keys(batch);
            for (int i = 0; i < texts.size(); i++) {
              found
                  .computeIfAbsent(bucket, none -> new ArrayList<>())
                  .add(texts.get(i) + "/" + batch.state(i));
            }
          }
        });
    return found;
  }
}

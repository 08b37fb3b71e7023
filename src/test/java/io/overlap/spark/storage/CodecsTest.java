package io.overlap.spark.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.overlap.model.Compression;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CodecsTest {
  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void readsAllMembersAndRefusesEveryCutInsideOne(Compression compression) throws IOException {
    var file = new ByteArrayOutputStream();
    append(file, compression, "first\n");
    int firstMemberBytes = file.size();
    append(file, compression, "second\n");
    byte[] whole = file.toByteArray();

    assertThat(read(compression, whole)).isEqualTo("first\nsecond\n");
    // Hadoop's blocks have no header, so for them no bytes at all are an empty text.
    int shortest = compression == Compression.SNAPPY || compression == Compression.LZ4 ? 1 : 0;
    for (int length = shortest; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      if (length != firstMemberBytes) {
        assertThatIOException()
            .as("%d of %d bytes", length, whole.length)
            .isThrownBy(() -> read(compression, cut));
      }
    }
    file.writeBytes("appended\n".getBytes(UTF_8));
    assertThatIOException().isThrownBy(() -> read(compression, file.toByteArray()));
  }

  private static void append(ByteArrayOutputStream file, Compression compression, String text)
      throws IOException {
    try (OutputStream out = Codecs.compress(compression, file)) {
      out.write(text.getBytes(UTF_8));
    }
  }

  private static String read(Compression compression, byte[] bytes) throws IOException {
    try (InputStream in = Codecs.decompress(compression, new ByteArrayInputStream(bytes))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}

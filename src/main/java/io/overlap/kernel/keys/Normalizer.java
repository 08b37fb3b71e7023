package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.Normalization;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.text.Normalizer.Form;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * Applies normalization steps to the bytes of one key after another, on one thread. ASCII keys
 * never become strings. In bytes that are not UTF-8, only the ASCII characters are changed.
 */
public final class Normalizer {
  private final Step[] steps;

  public Normalizer(List<Normalization> steps) {
    this.steps = steps.stream().map(Normalizer::step).toArray(Step[]::new);
  }

  /** The normalized form of a whole key, which is empty if the key is missing. */
  public byte[] apply(byte[] key) {
    var buffer = new KeyBuffer();
    buffer.append(key, 0, key.length);
    applyInPlace(buffer, 0);
    return buffer.toByteArray();
  }

  /** Normalizes the bytes of {@code key} from {@code start} to its end. */
  public void applyInPlace(KeyBuffer key, int start) {
    for (int i = 0; i < steps.length && key.length() > start; i++) {
      steps[i].apply(key, start);
    }
  }

  private interface Step {
    void apply(KeyBuffer key, int start);
  }

  private static Step step(Normalization step) {
    return switch (step) {
      case TRIM -> Normalizer::trim;
      case LOWER -> Normalizer::lower;
      case NFC -> Normalizer::compose;
      case MD5 -> digest("MD5");
      case SHA1 -> digest("SHA-1");
      case SHA256 -> digest("SHA-256");
    };
  }

  private static void trim(KeyBuffer key, int start) {
    byte[] bytes = key.bytes();
    int from = start;
    int to = key.length();
    while (from < to && isAsciiBlank(bytes[from])) {
      from++;
    }
    while (from < to && isAsciiBlank(bytes[to - 1])) {
      to--;
    }
    System.arraycopy(bytes, from, bytes, start, to - from);
    key.truncate(start + to - from);
    if (from < to && (bytes[start] < 0 || bytes[key.length() - 1] < 0)) {
      rewrite(key, start, Normalizer::stripBlanks);
    }
  }

  private static boolean isAsciiBlank(int character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  }

  /** {@code text} without what Unicode calls White_Space at either end. */
  public static String stripBlanks(String text) {
    int from = 0;
    int to = text.length();
    while (from < to && isBlank(text.charAt(from))) {
      from++;
    }
    while (from < to && isBlank(text.charAt(to - 1))) {
      to--;
    }
    return text.substring(from, to);
  }

  private static boolean isBlank(char character) {
    return isAsciiBlank(character) || character == 0x85 || Character.isSpaceChar(character);
  }

  private static void lower(KeyBuffer key, int start) {
    byte[] bytes = key.bytes();
    for (int i = start; i < key.length(); i++) {
      if (bytes[i] >= 'A' && bytes[i] <= 'Z') {
        bytes[i] = (byte) (bytes[i] + ('a' - 'A'));
      }
    }
    if (!isAscii(key, start)) {
      rewrite(key, start, text -> text.toLowerCase(Locale.ROOT));
    }
  }

  private static void compose(KeyBuffer key, int start) {
    if (!isAscii(key, start)) {
      rewrite(key, start, text -> java.text.Normalizer.normalize(text, Form.NFC));
    }
  }

  private static boolean isAscii(KeyBuffer key, int start) {
    byte[] bytes = key.bytes();
    int all = 0;
    for (int i = start; i < key.length(); i++) {
      all |= bytes[i];
    }
    return all >= 0;
  }

  private static void rewrite(KeyBuffer key, int start, UnaryOperator<String> change) {
    String text;
    try {
      var bytes = ByteBuffer.wrap(key.bytes(), start, key.length() - start);
      text = UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException notText) {
      // Replacement characters would make different keys equal.
      return;
    }
    key.truncate(start);
    key.append(change.apply(text));
  }

  private static Step digest(String algorithm) {
    MessageDigest digest;
    try {
      digest = MessageDigest.getInstance(algorithm);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java runtime has " + algorithm, e);
    }
    return (key, start) -> {
      digest.update(key.bytes(), start, key.length() - start);
      key.truncate(start);
      key.appendHex(digest.digest());
    };
  }
}

package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.model.Normalization;
import io.overlap.model.UsageException;
import java.text.Normalizer.Form;
import java.util.Locale;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class NormalizerTest {
  private static String normalize(String steps, String key) {
    return new String(new Normalizer(Normalization.parse(steps)).apply(key.getBytes(UTF_8)), UTF_8);
  }

  @Property(tries = 500, seed = "1")
  void agreesWithStringMethods(
      @ForAll
          @StringLength(max = 8)
          @Chars({' ', '\t', '\u00a0', '\u3000', 'I', 'e', 'É', '\u0301', 'İ', 'ß', 'Ж', '\0'})
          String key) {
    String trimmed = key.replaceAll("^\\p{IsWhite_Space}+|\\p{IsWhite_Space}+$", "");
    assertThat(normalize("trim,lower,nfc", key))
        .isEqualTo(java.text.Normalizer.normalize(trimmed.toLowerCase(Locale.ROOT), Form.NFC));
  }

  @Test
  void digestsAreLowerCaseHex() {
    assertThat(normalize("trim, lower,MD5", " Ann@Example.com "))
        .isEqualTo("257c57037d384ae37ea27a07e8a01665");
    assertThat(normalize("sha1", "abc")).isEqualTo("a9993e364706816aba3e25717850c26c9cd0d89d");
    assertThat(normalize("sha256", "abc"))
        .isEqualTo("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  }

  @Test
  void aKeyThatBecomesEmptyIsNotHashed() {
    assertThat(normalize("trim,md5", " \u00a0")).isEmpty();
  }

  @Test
  void bytesThatAreNotUtf8StayDistinct() {
    var normalizer = new Normalizer(Normalization.parse("trim,lower,nfc"));
    assertThat(normalizer.apply(" CAFÉ ".getBytes(ISO_8859_1)))
        .isEqualTo("cafÉ".getBytes(ISO_8859_1));
  }

  @Test
  void anUnknownStepListsTheSteps() {
    assertThatThrownBy(() -> Normalization.parse("trim,upper"))
        .isInstanceOf(UsageException.class)
        .hasMessage(
            "'upper' is not a --normalize step. The steps are [trim, lower, nfc, md5, sha1, sha256].");
  }
}

package io.overlap.generator;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.stream.Stream;

/** URLs of 199 bytes: one of four long prefixes, then the whole value in hexadecimal. */
final class UrlText {
  private static final String SITE =
      "https://static.shop.example.com/catalogue/v2/regions/europe-west/departments/"
          + "home-and-garden/collections/spring-summer/";
  private static final String QUERY = "/details.html?utm_source=newsletter&lang=en-GB&product=";
  private static final byte[][] PREFIXES =
      Stream.of("furniture", "cookbooks", "tableware", "barbecues")
          .map(section -> (SITE + section + QUERY).getBytes(US_ASCII))
          .toArray(byte[][]::new);
  private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(US_ASCII);

  private UrlText() {}

  static int write(long value, byte[] bytes, int start) {
    byte[] prefix = PREFIXES[(int) (value & 3)];
    System.arraycopy(prefix, 0, bytes, start, prefix.length);
    int end = start + prefix.length;
    for (int shift = Long.SIZE - 4; shift >= 0; shift -= 4) {
      bytes[end++] = HEX_DIGITS[(int) (value >>> shift) & 15];
    }
    return end;
  }
}

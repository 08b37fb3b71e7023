package io.overlap.input.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.overlap.input.files.Splits;
import io.overlap.model.Compression;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.spark.storage.Storage;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/** Refuses a file that is being read as text and is not. Its bytes could pass for keys. */
final class FileKinds {
  /** How much of a file's start {@link #checkIsText} looks at. */
  static final int HEAD_BYTES = 1024;

  private static final Pattern ARCHIVE = Pattern.compile("\\.(7z|br|lzma|lzo|rar|tar|tgz|zip)$");
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0E-\\x1A]");
  // Each pattern is matched against the head as one character a byte.
  private static final List<Kind> KINDS =
      List.of(
          new Kind("PAR[1E]", "is Parquet. Add --format parquet"),
          new Kind("ORC", "is ORC. Add --format orc"),
          new Kind("Obj\\x01", "is Avro. Add --format avro"),
          new Kind("\\x1F\\x8B", compressed(Compression.GZIP)),
          new Kind("BZh[1-9]1AY&SY", compressed(Compression.BZIP2)),
          new Kind("\\x28\\xB5\\x2F\\xFD", compressed(Compression.ZSTD)),
          new Kind("\\xFD7zXZ", compressed(Compression.XZ)),
          new Kind("\\x04\\x22\\x4D\\x18", compressed(Compression.LZ4)),
          new Kind("\\xFF\\x06\\x00\\x00sNaPpY", compressed(Compression.SNAPPY)),
          new Kind(
              "PK\\x03\\x04|7z\\xBC\\xAF|(?s:.{257})ustar",
              "is an archive or a spreadsheet. Unpack it, or save it as CSV"),
          new Kind(
              "ARROW1|SEQ[\\x04-\\x06]|SQLite format 3",
              "is in a binary format that cannot be read. Save it as Parquet"));

  private record Kind(Pattern start, String advice) {
    Kind(String start, String advice) {
      this(Pattern.compile(start), advice);
    }
  }

  private FileKinds() {}

  static void checkName(Path file) {
    if (ARCHIVE.matcher(Compression.plainName(file.getName())).find()) {
      throw new UsageException(
          "%s is an archive, or has a compression that cannot be read. Unpack it first."
              .formatted(Storage.display(file)));
    }
  }

  /** Judges a file by its first bytes, after any decompression. */
  static void checkIsText(Path file, byte[] head, String encoding) {
    String start = new String(head, ISO_8859_1);
    if (!CONTROL.matcher(start).find()) {
      return;
    }
    for (Kind kind : KINDS) {
      if (kind.start.matcher(start).lookingAt()) {
        throw new UsageException("%s %s.".formatted(Storage.display(file), kind.advice));
      }
    }
    boolean isNarrow =
        !encoding.equals(Input.RAW_BYTES) && PieceStream.cut(encoding) == Splits.Cut.ANYWHERE;
    if (isNarrow && isWide(start)) {
      boolean isBigEndian = start.startsWith("\u00FE\u00FF") || start.indexOf(0) % 2 == 0;
      throw new UsageException(
          "%s, line 1: not %s. Its zero bytes suggest UTF-16: add --encoding %s."
              .formatted(Storage.display(file), encoding, isBigEndian ? "UTF-16BE" : "UTF-16LE"));
    }
  }

  /** In UTF-16 each line end, and each ASCII character, has a zero byte beside it. */
  private static boolean isWide(String start) {
    long zeros = start.chars().filter(value -> value == 0).count();
    return 3 * zeros >= start.length()
        || (start.contains("\n")
            && !Pattern.compile("(?<!\\x00)\\n(?!\\x00)").matcher(start).find());
  }

  private static String compressed(Compression compression) {
    return "is compressed, which its name does not say. End the name in %s, or decompress it first"
        .formatted(compression.suffix());
  }
}

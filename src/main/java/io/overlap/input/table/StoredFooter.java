package io.overlap.input.table;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.types.Metadata;

/**
 * A Parquet file's footer in its Thrift form, which shows what Spark's Parquet library would fail
 * on with a bare exception.
 *
 * @param start where its {@code length} bytes lie in the file
 */
record StoredFooter(FileMetaData content, long start, int length) {
  /** A column of a logical type that is newer than the library. */
  static final Metadata UNKNOWN_TYPE =
      FieldMarks.unreadable("has a Parquet type that is newer than this version of Spark");

  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  /** Empty if the file ends in no plain footer, as when it is encrypted. */
  static Optional<StoredFooter> read(FSDataInputStream in, long fileBytes) throws IOException {
    var tail = new byte[Integer.BYTES + MAGIC.length];
    in.readFully(fileBytes - tail.length, tail);
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    long start = fileBytes - tail.length - length;
    if (!Arrays.equals(tail, Integer.BYTES, tail.length, MAGIC, 0, MAGIC.length)
        || length < 0
        || start < 0) {
      return Optional.empty();
    }
    var bytes = new byte[length];
    in.readFully(start, bytes);
    return Optional.of(
        new StoredFooter(Util.readFileMetaData(new ByteArrayInputStream(bytes)), start, length));
  }

  /** The marks of the top-level columns whose type or codec cannot be read, by name. */
  static Map<String, Metadata> problems(FileStatus file, Configuration settings)
      throws IOException {
    Map<String, Metadata> problems = new HashMap<>();
    try (FSDataInputStream in = file.getPath().getFileSystem(settings).open(file.getPath())) {
      Optional<StoredFooter> footer = read(in, file.getLen());
      if (footer.isPresent()) {
        footer.get().addCodecs(in, settings, problems);
        footer.get().addUnknownTypes(problems);
      }
    }
    return problems;
  }

  /**
   * The footer's bytes without the logical types that the library does not know, padded to the
   * original length.
   */
  byte[] withKnownTypes() throws IOException {
    content.getSchema().stream()
        .filter(StoredFooter::hasUnknownType)
        .forEach(SchemaElement::unsetLogicalType);
    if (content.isSetColumn_orders()
        && content.getColumn_orders().stream().anyMatch(order -> !order.isSet())) {
      content.unsetColumn_orders();
    }
    var bytes = new ByteArrayOutputStream(length);
    Util.writeFileMetaData(content, bytes);
    if (bytes.size() > length) {
      throw new IOException("its footer grew when its unknown types were left out");
    }
    return Arrays.copyOf(bytes.toByteArray(), length);
  }

  private static boolean hasUnknownType(SchemaElement element) {
    return element.isSetLogicalType() && !element.getLogicalType().isSet();
  }

  /** The schema is its root and then the tree of each column, depth first. */
  private void addUnknownTypes(Map<String, Metadata> problems) {
    List<SchemaElement> schema = content.getSchema();
    String column = "";
    int toCome = 0;
    for (SchemaElement element : schema.subList(1, schema.size())) {
      column = toCome == 0 ? element.getName() : column;
      toCome = Math.max(0, toCome - 1) + element.getNum_children();
      if (hasUnknownType(element)) {
        problems.put(column, UNKNOWN_TYPE);
      }
    }
  }

  private void addCodecs(
      FSDataInputStream in, Configuration settings, Map<String, Metadata> problems)
      throws IOException {
    if (content.getRow_groups().isEmpty()) {
      return;
    }
    for (ColumnChunk chunk : content.getRow_groups().get(0).getColumns()) {
      ColumnMetaData column = chunk.getMeta_data();
      if (column == null || chunk.isSetCrypto_metadata() || column.getNum_values() == 0) {
        continue;
      }
      String codecClass =
          CompressionCodecName.fromParquet(column.getCodec()).getHadoopCompressionCodecClassName();
      String problem = null;
      if (codecClass != null && settings.getClassByNameOrNull(codecClass) == null) {
        problem =
            "is compressed with %s, for which Spark has no codec".formatted(column.getCodec());
      } else if (column.getCodec() == CompressionCodec.LZ4 && lacksFrames(in, column)) {
        problem = "is compressed with LZ4 without Hadoop's frames, which Spark cannot read";
      }
      if (problem != null) {
        problems.put(column.getPath_in_schema().get(0), FieldMarks.unreadable(problem));
      }
    }
  }

  /**
   * Writers disagree on the old codec LZ4. Hadoop's frame starts with a length that is within the
   * page's. A bare block starts with a token that, read as such a length, is 256 MiB or more.
   */
  private static boolean lacksFrames(FSDataInputStream in, ColumnMetaData column)
      throws IOException {
    long dictionary = column.getDictionary_page_offset();
    in.seek(dictionary > 0 ? dictionary : column.getData_page_offset());
    PageHeader page = Util.readPageHeader(in);
    DataPageHeaderV2 newer = page.getData_page_header_v2();
    int levelBytes =
        newer == null
            ? 0
            : newer.getRepetition_levels_byte_length() + newer.getDefinition_levels_byte_length();
    if ((newer != null && !newer.isIs_compressed())
        || page.getCompressed_page_size() - levelBytes < Integer.BYTES) {
      return false;
    }
    in.seek(in.getPos() + levelBytes);
    return Integer.toUnsignedLong(in.readInt()) > page.getUncompressed_page_size();
  }
}

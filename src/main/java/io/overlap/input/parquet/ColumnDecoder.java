package io.overlap.input.parquet;

import static io.overlap.input.parquet.ChunkPages.check;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Words;
import io.overlap.spark.rows.ColumnValues;
import java.io.IOException;
import java.util.Set;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/** Decodes one flat column, a batch at a time. Its strings stay in their page or dictionary. */
final class ColumnDecoder {
  /** The encodings that can be decoded. RLE and BIT_PACKED are for levels, not for values. */
  static final Set<String> ENCODINGS =
      Set.of("PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "RLE", "BIT_PACKED");

  private final ChunkPages pages;
  private final StoredType type;
  private final boolean isOptional;
  private final ColumnValues values;
  private final PackedInts levels = new PackedInts();
  private final PackedInts indexes = new PackedInts();
  private final int[] unpacked = new int[KeyBatch.CAPACITY];
  private ColumnValues dictionary = new ColumnValues(0);
  private long leftInChunk;
  private int leftInPage;
  private boolean usesDictionary;
  private int at;
  private int end;

  ColumnDecoder(ChunkPages pages, StoredType type, boolean isOptional, ColumnValues values) {
    this.pages = pages;
    this.type = type;
    this.isOptional = isOptional;
    this.values = values;
  }

  void open(ColumnChunkMetaData chunk, long rows, long readAheadBytes) throws IOException {
    check(chunk.getValueCount() == rows, "a chunk and its row group differ in their rows");
    pages.open(chunk, readAheadBytes);
    dictionary = new ColumnValues(0);
    leftInChunk = rows;
  }

  /** How many values can be decoded at once, which is at least one. The chunk must have more. */
  int available() throws IOException {
    while (leftInPage == 0) {
      PageHeader header = pages.next();
      at = 0;
      end = header.getUncompressed_page_size();
      switch (header.getType()) {
        case DICTIONARY_PAGE -> readDictionary(header.getDictionary_page_header().getNum_values());
        case DATA_PAGE -> startPage(header.getData_page_header());
        case DATA_PAGE_V2 -> startPage(header.getData_page_header_v2());
        default -> {}
      }
    }
    return leftInPage;
  }

  /**
   * Decodes the next {@code count} values into the batch. At least so many must be {@link
   * #available}.
   */
  void decode(int count) throws IOException {
    leftInPage -= count;
    int present = isOptional ? decodeNulls(count) : count;
    if (usesDictionary) {
      indexes.read(unpacked, present);
      lookUp(present);
    } else {
      decodePlain(values, present);
    }
    if (present < count) {
      values.spread(present, count);
    }
  }

  private void readDictionary(int count) throws IOException {
    check(count >= 0 && count <= end / type.width(), "a dictionary has an impossible size");
    dictionary = new ColumnValues(count);
    decodePlain(dictionary, count);
  }

  private void startPage(DataPageHeader header) throws IOException {
    if (isOptional) {
      check(header.getDefinition_level_encoding() == Encoding.RLE, "a page's levels are not RLE");
      at = Integer.BYTES;
      startLevels(Words.getInt(pages.page(), 0));
    }
    startValues(header.getNum_values(), header.getEncoding());
  }

  private void startPage(DataPageHeaderV2 header) throws IOException {
    at = header.getRepetition_levels_byte_length();
    startLevels(header.getDefinition_levels_byte_length());
    startValues(header.getNum_values(), header.getEncoding());
  }

  private void startLevels(int bytes) throws IOException {
    check(at >= 0 && bytes >= 0 && bytes <= end - at, "a page's levels pass its end");
    levels.open(pages.page(), at, at + bytes, 1);
    at += bytes;
  }

  private void startValues(int count, Encoding encoding) throws IOException {
    check(count >= 0 && count <= leftInChunk, "a page has more values than its chunk");
    leftInChunk -= count;
    leftInPage = count;
    usesDictionary = encoding == Encoding.PLAIN_DICTIONARY || encoding == Encoding.RLE_DICTIONARY;
    check(usesDictionary || encoding == Encoding.PLAIN, "the footer omits a page's encoding");
    indexes.open(pages.page(), at + 1, end, pages.page()[at] & 0xFF);
  }

  /** Returns how many of the values are not null. */
  private int decodeNulls(int count) throws IOException {
    values.hasNulls = !levels.skipsRepeats(1, count);
    if (!values.hasNulls) {
      return count;
    }
    levels.read(unpacked, count);
    int present = 0;
    int allLevels = 0;
    for (int i = 0; i < count; i++) {
      values.nulls[i] = unpacked[i] == 0;
      present += unpacked[i];
      allLevels |= unpacked[i];
    }
    check(allLevels <= 1, "a page has an impossible level");
    return present;
  }

  private void lookUp(int count) {
    values.bytes = dictionary.bytes;
    int longest = 0;
    for (int i = 0; i < count; i++) {
      values.words[i] = dictionary.words[unpacked[i]];
      longest = Math.max(longest, values.length(i));
    }
    values.longest = type == StoredType.BYTES ? longest : 0;
  }

  private void decodePlain(ColumnValues into, int count) throws IOException {
    byte[] page = pages.page();
    long[] words = into.words;
    int start = at;
    if (type == StoredType.BYTES) {
      slice(page, into, count);
      return;
    }
    check(count <= (end - start) / type.width(), "a page has too few values");
    at += count * type.width();
    if (type.width() == Long.BYTES) {
      for (int i = 0; i < count; i++) {
        words[i] = Words.getLong(page, start + i * Long.BYTES);
      }
    } else {
      long mask = type == StoredType.UNSIGNED_INT ? 0xFFFFFFFFL : -1;
      for (int i = 0; i < count; i++) {
        words[i] = Words.getInt(page, start + i * Integer.BYTES) & mask;
      }
    }
  }

  private void slice(byte[] page, ColumnValues into, int count) throws IOException {
    int next = at;
    int longest = 0;
    for (int i = 0; i < count; i++) {
      int length = Words.getInt(page, next);
      next += Integer.BYTES;
      check(length >= 0 && length <= end - next, "a value passes its page's end");
      into.words[i] = ColumnValues.slice(next, length);
      next += length;
      longest = Math.max(longest, length);
    }
    at = next;
    into.bytes = page;
    into.longest = longest;
  }
}

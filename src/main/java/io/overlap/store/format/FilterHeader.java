package io.overlap.store.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.filter.FilterExceptions;
import io.overlap.kernel.filter.FilterFill;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.model.FilterInfo;
import io.overlap.model.FilterKind;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/** The start of a saved filter: its terms, and a summary of each shard. */
public final class FilterHeader implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final byte[] MAGIC = "OVLBLOOM".getBytes(US_ASCII);
  private static final int VERSION = 1;
  private static final List<FilterKind> KIND_CODES =
      List.of(FilterKind.BLOCKED, FilterKind.CLASSIC, FilterKind.COUNTING);
  private static final int INTEGER_KEYS = 1;
  private static final int UNVERIFIED_REMOVALS = 2;
  private static final int NAMED_COLUMNS = 4;

  private static final int PREFIX_BYTES = 16;
  private static final int FIXED_BYTES = 56;
  private static final int SUMMARY_BYTES = 32;
  private static final int MAX_BYTES = 4 << 20;

  private final FilterTerms terms;
  private final ShardSummary[] shards;

  public FilterHeader(FilterTerms terms, List<ShardSummary> shards) {
    if (shards.size() != terms.shape().shards()) {
      throw new IllegalArgumentException(shards.size() + " summaries do not fit the shape");
    }
    this.terms = terms;
    this.shards = shards.toArray(ShardSummary[]::new);
  }

  public FilterTerms terms() {
    return terms;
  }

  public FilterShape shape() {
    return terms.shape();
  }

  public ShardSummary shard(int index) {
    return shards[index];
  }

  public FilterInfo info() {
    return terms.describe(
        FilterFill.ofShards(Arrays.stream(shards).map(ShardSummary::fill).toList()),
        Arrays.stream(shards).mapToLong(ShardSummary::exceptions).sum());
  }

  int length() {
    return FIXED_BYTES
        + steps().length
        + names().length
        + shards.length * SUMMARY_BYTES
        + Integer.BYTES;
  }

  public byte[] toBytes() {
    FilterShape shape = terms.shape();
    int flags =
        (terms.keyForm().integer() ? INTEGER_KEYS : 0)
            | (terms.unverifiedRemovals() ? UNVERIFIED_REMOVALS : 0)
            | (terms.columnNames().isEmpty() ? 0 : NAMED_COLUMNS);
    ByteBuffer out = ByteBuffer.allocate(length()).order(LITTLE_ENDIAN);
    out.put(MAGIC).putInt(VERSION).putInt(length());
    out.put((byte) KIND_CODES.indexOf(shape.kind())).put((byte) shape.hashes());
    out.putShort((short) flags).putInt(shape.shards());
    out.putLong(shape.cells()).putLong(shape.seed()).putDouble(terms.promisedFpp());
    out.putInt(terms.keyForm().columns()).putInt(steps().length).put(steps()).put(names());
    for (ShardSummary shard : shards) {
      out.putLong(shard.fill().usedCells()).putLong(shard.fill().saturatedCells());
      out.putDouble(shard.fill().rate()).putInt(shard.exceptions()).putInt(shard.fingerprint());
    }
    return out.putInt(checksum(out.array())).array();
  }

  /** Reads exactly the header's bytes. {@code name} is what messages call the filter. */
  public static FilterHeader read(InputStream in, String name) throws IOException {
    byte[] prefix = in.readNBytes(PREFIX_BYTES);
    int length = announcedLength(prefix, name);
    byte[] rest = in.readNBytes(length - PREFIX_BYTES);
    if (rest.length < length - PREFIX_BYTES) {
      throw FilterDamage.cutShort(name);
    }
    byte[] bytes = ByteBuffer.allocate(length).put(prefix).put(rest).array();
    ByteBuffer header = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    if (header.getInt(length - Integer.BYTES) != checksum(bytes)) {
      throw FilterDamage.of(name, "its header fails its checksum");
    }
    try {
      return parse(header.position(PREFIX_BYTES).limit(length - Integer.BYTES));
    } catch (BufferUnderflowException e) {
      throw FilterDamage.of(name, "its header ends inside a field");
    } catch (IllegalArgumentException | UsageException e) {
      throw FilterDamage.of(name, "its header is not valid (" + e.getMessage() + ")");
    }
  }

  private static int announcedLength(byte[] prefix, String name) {
    int compared = Math.min(prefix.length, MAGIC.length);
    if (!Arrays.equals(prefix, 0, compared, MAGIC, 0, compared)) {
      throw FilterDamage.notAFilter(name);
    }
    if (prefix.length < PREFIX_BYTES) {
      throw FilterDamage.cutShort(name);
    }
    ByteBuffer fields = ByteBuffer.wrap(prefix).order(LITTLE_ENDIAN).position(MAGIC.length);
    int version = fields.getInt();
    if (version != VERSION) {
      throw new UsageException(
          "The filter %s has format version %s, and this Overlap reads version %s. Use a later Overlap, or build the filter again."
              .formatted(name, Integer.toUnsignedString(version), VERSION));
    }
    int length = fields.getInt();
    if (length < FIXED_BYTES + Integer.BYTES || length > MAX_BYTES) {
      throw FilterDamage.of(name, "its header has an impossible length");
    }
    return length;
  }

  private static FilterHeader parse(ByteBuffer in) {
    FilterKind kind = KIND_CODES.get(within(in.get(), KIND_CODES.size() - 1, "kind"));
    int hashes = in.get();
    int flags = within(in.getShort(), INTEGER_KEYS | UNVERIFIED_REMOVALS | NAMED_COLUMNS, "flags");
    int shardCount = in.getInt();
    var shape = new FilterShape(kind, in.getLong(), hashes, in.getLong(), shardCount);
    double promisedFpp = share(in.getDouble(), "promised rate");
    int columns = in.getInt();
    var keyForm = new KeyForm(columns, (flags & INTEGER_KEYS) != 0, Normalization.parse(text(in)));
    List<String> names = new ArrayList<>();
    while ((flags & NAMED_COLUMNS) != 0 && names.size() < columns) {
      names.add(text(in));
    }
    List<ShardSummary> shards = new ArrayList<>();
    while (in.hasRemaining()) {
      long used = within(in.getLong(), shape.shardCells(), "used cells");
      long saturated = within(in.getLong(), used, "saturated cells");
      var fill = new FilterFill(used, saturated, share(in.getDouble(), "rate"));
      int exceptions = within(in.getInt(), FilterExceptions.MAX_ENTRIES, "exceptions");
      shards.add(new ShardSummary(fill, exceptions, in.getInt()));
    }
    var terms = new FilterTerms(shape, keyForm, promisedFpp).withColumnNames(names);
    return new FilterHeader(
        (flags & UNVERIFIED_REMOVALS) == 0 ? terms : terms.afterUnverifiedRemoval(), shards);
  }

  private static String text(ByteBuffer in) {
    byte[] bytes = new byte[within(in.getInt(), in.remaining(), "length of a text")];
    in.get(bytes);
    return new String(bytes, UTF_8);
  }

  private byte[] names() {
    List<byte[]> names = terms.columnNames().stream().map(name -> name.getBytes(UTF_8)).toList();
    int length = names.stream().mapToInt(name -> Integer.BYTES + name.length).sum();
    ByteBuffer out = ByteBuffer.allocate(length).order(LITTLE_ENDIAN);
    names.forEach(name -> out.putInt(name.length).put(name));
    return out.array();
  }

  private static int within(int value, int most, String field) {
    return (int) within((long) value, (long) most, field);
  }

  private static long within(long value, long most, String field) {
    if (value < 0 || value > most) {
      throw new IllegalArgumentException(field + " " + value);
    }
    return value;
  }

  private static double share(double value, String field) {
    if (Double.isNaN(value) || value < 0 || value > 1) {
      throw new IllegalArgumentException(field + " " + value);
    }
    return value;
  }

  private byte[] steps() {
    return Printable.stepNames(terms.keyForm()).getBytes(US_ASCII);
  }

  private static int checksum(byte[] header) {
    var crc = new CRC32C();
    crc.update(header, 0, header.length - Integer.BYTES);
    return (int) crc.getValue();
  }
}

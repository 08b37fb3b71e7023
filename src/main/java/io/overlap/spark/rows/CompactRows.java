package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.Varints;
import io.overlap.kernel.keys.Words;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Rows with no padding, for a shuffle: {@code | a bit for each field that is null | each other field
 * |}. An integer is a zigzag varint, a float or a double is its bits, and a value of varying length
 * follows that length as a varint. Equal rows of one schema have equal bytes, whatever read them.
 */
public final class CompactRows {
  private enum Form {
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    STRING,
    BINARY,
    /** Any other type that fits a word of an {@link UnsafeRow}, as that word. */
    WORD,
    /** Any other type, as the bytes that an {@link UnsafeRow} has for it. */
    BYTES
  }

  private static final Map<DataType, Form> FORMS =
      Map.of(
          DataTypes.IntegerType, Form.INT,
          DataTypes.DateType, Form.INT,
          DataTypes.LongType, Form.LONG,
          DataTypes.TimestampType, Form.LONG,
          DataTypes.TimestampNTZType, Form.LONG,
          DataTypes.FloatType, Form.FLOAT,
          DataTypes.DoubleType, Form.DOUBLE,
          DataTypes.StringType, Form.STRING,
          DataTypes.BinaryType, Form.BINARY);

  private CompactRows() {}

  /** Appends a row after {@code conversion}, on one thread. */
  public static BiConsumer<InternalRow, KeyBuffer> newEncoder(RowConversion conversion) {
    return new Encoder(conversion);
  }

  /** Makes compact rows {@link PackedRows} with the same keys and states, on one thread. */
  public static UnaryOperator<RowBatch> newDecoder(StructType schema) {
    Form[] forms = formsOf(schema);
    var writer = new UnsafeRowWriter(forms.length);
    var packed = new RowBatch();
    return compact -> {
      KeyBatch keys = compact.keys();
      packed.keys().borrow(keys.bytes());
      packed.rows().clear();
      for (int i = 0; i < compact.size(); i++) {
        packed.keys().addSlice(keys.offset(i), keys.length(i));
        packed.rows().setState(i, compact.rows().state(i));
        decode(forms, compact.rows().bytes(), compact.rows().offset(i), writer);
        PackedRows.add(writer.getRow(), packed.rows());
      }
      return packed;
    };
  }

  private static Form[] formsOf(StructType schema) {
    return Stream.of(schema.fields())
        .map(
            field ->
                FORMS.getOrDefault(
                    field.dataType(),
                    UnsafeRow.isFixedLength(field.dataType()) ? Form.WORD : Form.BYTES))
        .toArray(Form[]::new);
  }

  private static int nullBytes(Form[] forms) {
    return (forms.length + Byte.SIZE - 1) / Byte.SIZE;
  }

  private static void decode(Form[] forms, byte[] bytes, int start, UnsafeRowWriter out) {
    out.reset();
    out.zeroOutNullBytes();
    int at = start + nullBytes(forms);
    for (int i = 0; i < forms.length; i++) {
      if ((bytes[start + i / Byte.SIZE] >> (i % Byte.SIZE) & 1) == 1) {
        out.setNullAt(i);
      } else if (forms[i] == Form.FLOAT) {
        out.write(i, Words.getInt(bytes, at));
        at += Integer.BYTES;
      } else if (forms[i] == Form.DOUBLE) {
        out.write(i, Words.getLong(bytes, at));
        at += Long.BYTES;
      } else {
        long number = Varints.get(bytes, at);
        at = Varints.endOf(bytes, at);
        long signed = (number >>> 1) ^ -(number & 1);
        switch (forms[i]) {
          case INT -> out.write(i, (int) signed);
          case LONG, WORD -> out.write(i, signed);
          default -> {
            out.write(i, bytes, at, (int) number);
            at += (int) number;
          }
        }
      }
    }
  }

  private static final class Encoder implements BiConsumer<InternalRow, KeyBuffer> {
    private final RowConversion conversion;
    private final Form[] forms;
    // For each field, where a row has it if it needs no conversion, or else -1.
    private final int[] places;
    private final @Nullable UnsafeProjection[] projections;
    private final GenericInternalRow single = new GenericInternalRow(1);

    Encoder(RowConversion conversion) {
      this.conversion = conversion;
      forms = formsOf(conversion.result());
      places = new int[forms.length];
      projections = new UnsafeProjection[forms.length];
      for (int i = 0; i < forms.length; i++) {
        if (forms[i] == Form.WORD || forms[i] == Form.BYTES) {
          projections[i] =
              UnsafeProjection.create(new DataType[] {conversion.result().fields()[i].dataType()});
        }
        places[i] = projections[i] == null ? conversion.placeIfUnconverted(i) : -1;
      }
    }

    @Override
    public void accept(InternalRow row, KeyBuffer out) {
      int start = out.length();
      for (int i = nullBytes(forms); i > 0; i--) {
        out.append((byte) 0);
      }
      for (int i = 0; i < forms.length; i++) {
        boolean isPresent =
            places[i] < 0 ? appendConverted(i, row, out) : append(forms[i], row, places[i], out);
        if (!isPresent) {
          out.bytes()[start + i / Byte.SIZE] |= (byte) (1 << (i % Byte.SIZE));
        }
      }
    }

    private boolean appendConverted(int field, InternalRow row, KeyBuffer out) {
      single.update(0, conversion.valueOf(row, field));
      UnsafeProjection projection = projections[field];
      if (projection == null) {
        return append(forms[field], single, 0, out);
      }
      Form form = forms[field] == Form.WORD ? Form.LONG : Form.BINARY;
      return append(form, projection.apply(single), 0, out);
    }

    /** Returns false for a null. Adding 0 makes -0.0 into 0.0, and the bits of all NaNs are alike. */
    private static boolean append(Form form, InternalRow row, int at, KeyBuffer out) {
      if (row.isNullAt(at)) {
        return false;
      }
      if (form == Form.STRING) {
        appendString(row, at, out);
      } else if (form == Form.LONG || form == Form.INT) {
        long value = form == Form.LONG ? row.getLong(at) : row.getInt(at);
        Varints.append((value << 1) ^ (value >> 63), out);
      } else if (form == Form.DOUBLE) {
        int start = out.extend(Long.BYTES);
        Words.putLong(out.bytes(), start, Double.doubleToLongBits(row.getDouble(at) + 0.0));
      } else if (form == Form.FLOAT) {
        int start = out.extend(Integer.BYTES);
        Words.putInt(out.bytes(), start, Float.floatToIntBits(row.getFloat(at) + 0f));
      } else {
        byte[] value = row.getBinary(at);
        Varints.append(value.length, out);
        out.append(value, 0, value.length);
      }
      return true;
    }

    // A string's length is known only once it is copied, and mostly takes one byte.
    private static void appendString(InternalRow row, int at, KeyBuffer out) {
      int start = out.extend(1);
      SliceRow.appendText(row, at, out);
      int length = out.length() - start - 1;
      if (length > Byte.MAX_VALUE) {
        int lengthBytes = Varints.bytesOf(length);
        out.extend(lengthBytes - 1);
        System.arraycopy(out.bytes(), start + 1, out.bytes(), start + lengthBytes, length);
      }
      Varints.put(length, out.bytes(), start);
    }
  }
}

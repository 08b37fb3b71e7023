package io.overlap.job.filters;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.kernel.filter.FilterProbe;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.KeyForms;
import io.overlap.model.KeyForm;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.store.IntegerSet;
import java.io.Serializable;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A filter or a bitmap in memory, against which single keys are tested. */
public final class Members implements Serializable {
  /** A bitmap is read into one array. */
  public static final long MAX_BITMAP_BYTES = 1 << 30;

  private static final long serialVersionUID = 1L;

  private final KeyForm form;
  private final Access<Predicate<KeyBuffer>> tests;

  /** Reaches something from a task. It is serialized only if these members are. */
  public interface Access<T> extends Supplier<T>, Serializable {}

  private Members(KeyForm form, Access<Predicate<KeyBuffer>> tests) {
    this.form = form;
    this.tests = tests;
  }

  public static Members ofFilter(KeyForm form, Access<FilterProbe> newProbe) {
    return new Members(form, () -> filterTest(newProbe.get(), form));
  }

  public static Members ofBitmap(Access<IntegerSet> values) {
    return new Members(KeyForm.INTEGER, () -> bitmapTest(values.get()));
  }

  /** The form of the saved keys. A caller applies its normalization. */
  public KeyForm form() {
    return form;
  }

  /** One thread's test of a key that is not missing. */
  public Predicate<KeyBuffer> newTest() {
    return tests.get();
  }

  /** Throws unless the saved keys have so many columns. */
  public void checkColumns(int columns) {
    if (columns != form.columns()) {
      throw new UsageException(
          "The saved keys have %s, and this key has %d."
              .formatted(counted(form.columns(), "column"), columns));
    }
  }

  public static UsageException unreadable(String location, Exception failure) {
    return new UsageException(
        Printable.withoutCredentials("Cannot read " + location + ": " + failure.getMessage()));
  }

  private static Predicate<KeyBuffer> filterTest(FilterProbe probe, KeyForm form) {
    var one = new KeyBatch();
    return key -> {
      byte[] bytes = form.integer() ? KeyForms.shortestDecimal(key.toByteArray()) : key.bytes();
      one.borrow(bytes);
      one.addSlice(0, form.integer() ? bytes.length : key.length());
      return one.length(0) > 0 && probe.probe(one) == 1;
    };
  }

  private static Predicate<KeyBuffer> bitmapTest(IntegerSet values) {
    long[] value = new long[1];
    return key ->
        KeyForms.parseInteger(key.bytes(), key.length(), value) && values.contains(value[0]);
  }
}

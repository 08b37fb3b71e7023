package io.overlap.engine.sort;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.KeyOrder;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.Words;
import java.util.function.IntConsumer;

/**
 * Makes entries whose bytes sort in the wanted order, and takes them apart again. An entry is
 * {@code | sort bytes | payload | the payload's length, 4 bytes |}. Each batch is valid until the
 * next call.
 */
final class SortEntries {
  private final KeyOrder order;
  private final KeyBuffer entry = new KeyBuffer();
  private final KeyBatch entries = new KeyBatch();
  private long position;

  SortEntries(KeyOrder order) {
    this(order, 0);
  }

  SortEntries(KeyOrder order, int partition) {
    this.order = order;
    position = (long) partition << Integer.SIZE;
  }

  /** In order of key, for {@link #payloads}. */
  KeyBatch ofKeys(KeyBatch keys) {
    return of(
        keys,
        i -> {
          appendOrder(keys, i);
          appendPayload(keys, i);
        });
  }

  /** In order of key and then of position, for {@link #payloads}. */
  KeyBatch ofRows(RowBatch rows) {
    return of(
        rows.rows(),
        i -> {
          appendOrder(rows.keys(), i);
          KeyOrder.appendNumber(position++, entry);
          appendPayload(rows.rows(), i);
        });
  }

  /** In order of key, for {@link #counted}. */
  KeyBatch ofCounted(KeyBatch keys) {
    return of(keys, i -> appendCounted(keys, i));
  }

  /** In order of falling count and then of key, for {@link #counted}. */
  KeyBatch byCount(KeyBatch keys) {
    return of(
        keys,
        i -> {
          KeyOrder.appendNumber(-keys.counts()[i], entry);
          appendCounted(keys, i);
        });
  }

  /**
   * Cuts each of {@code entries} down to its payload, which is a key or a row. It changes the batch
   * in place.
   */
  static KeyBatch payloads(KeyBatch entries) {
    int count = entries.size();
    entries.truncate(0);
    for (int i = 0; i < count; i++) {
      int end = entries.offset(i) + entries.length(i) - Integer.BYTES;
      int length = Words.getInt(entries.bytes(), end);
      entries.addSlice(end - length, length);
    }
    return entries;
  }

  /**
   * Turns {@code entries} into their keys with counts. An entry has its count just before its key.
   */
  static KeyBatch counted(KeyBatch entries) {
    KeyBatch keys = payloads(entries);
    long[] counts = keys.withCounts();
    for (int i = 0; i < keys.size(); i++) {
      counts[i] = Words.getLong(keys.bytes(), keys.offset(i) - Long.BYTES);
    }
    return keys;
  }

  private KeyBatch of(KeyBatch keys, IntConsumer writer) {
    entries.clear();
    for (int i = 0; i < keys.size(); i++) {
      entry.truncate(0);
      writer.accept(i);
      entries.addCopy(entry.bytes(), 0, entry.length());
      entries.setState(i, keys.state(i));
    }
    return entries;
  }

  private void appendCounted(KeyBatch keys, int index) {
    appendOrder(keys, index);
    int start = entry.extend(Long.BYTES);
    Words.putLong(entry.bytes(), start, keys.counts()[index]);
    appendPayload(keys, index);
  }

  private void appendOrder(KeyBatch keys, int index) {
    order.append(keys.bytes(), keys.offset(index), keys.length(index), entry);
  }

  private void appendPayload(KeyBatch payloads, int index) {
    entry.append(payloads.bytes(), payloads.offset(index), payloads.length(index));
    int end = entry.extend(Integer.BYTES);
    Words.putInt(entry.bytes(), end, payloads.length(index));
  }
}

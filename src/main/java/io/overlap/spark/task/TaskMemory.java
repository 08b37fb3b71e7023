package io.overlap.spark.task;

import io.overlap.kernel.keys.MemoryBudget;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;

/** A budget inside one task, accounted with Spark's memory manager and freed when the task ends. */
public final class TaskMemory implements MemoryBudget, AutoCloseable {
  private static final int SPARE_PAGES = 3;
  private static final long MAX_STEP_BYTES = 2 << 20;

  private final Account account = new Account(TaskContext.get().taskMemoryManager());
  private final long limitBytes;
  private final long spareBytes;
  private final boolean isFixed;
  private long usedBytes;
  private long peakBytes;

  private TaskMemory(long limitBytes, long spareBytes, boolean isFixed) {
    this.limitBytes = limitBytes;
    this.spareBytes = spareBytes;
    this.isFixed = isFixed;
  }

  /**
   * A budget of at most {@code limitBytes}; Spark grants less when other tasks need their share.
   */
  public static TaskMemory open(long limitBytes) {
    return Tasks.closeAtEnd(new TaskMemory(limitBytes, 0, false));
  }

  /**
   * A budget of at most {@code limitBytes} in a task that also runs Spark's operators. They fail if
   * they get no page, and cannot make this budget spill, so it leaves a few pages free.
   */
  public static TaskMemory openBesideSpark(long limitBytes) {
    long pageBytes = TaskContext.get().taskMemoryManager().pageSizeBytes();
    return Tasks.closeAtEnd(
        new TaskMemory(limitBytes, Math.min(SPARE_PAGES * pageBytes, limitBytes), false));
  }

  /** A small budget that only its limit bounds, so that each attempt at a task gets the same. */
  public static TaskMemory openFixed(long limitBytes) {
    return Tasks.closeAtEnd(new TaskMemory(limitBytes, 0, true));
  }

  @Override
  public long limitBytes() {
    return limitBytes;
  }

  /** The most that was reserved at once. */
  public long peakBytes() {
    return peakBytes;
  }

  @Override
  public boolean tryReserve(long bytes) {
    long wanted = usedBytes + bytes;
    if (bytes > limitBytes - usedBytes) {
      return false;
    }
    if (!isFixed && wanted > account.getUsed()) {
      boolean isGranted = account.adjustTo(wanted + spareBytes);
      account.adjustTo(Math.min(account.getUsed(), isGranted ? wanted + stepBytes() : usedBytes));
      if (!isGranted) {
        return false;
      }
    }
    reserve(bytes);
    return true;
  }

  @Override
  public void reserve(long bytes) {
    usedBytes += bytes;
    peakBytes = Math.max(peakBytes, usedBytes);
    if (usedBytes > account.getUsed()) {
      account.adjustTo(usedBytes);
    }
  }

  @Override
  public void release(long bytes) {
    usedBytes = Math.max(0, usedBytes - bytes);
    if (account.getUsed() > usedBytes + stepBytes()) {
      account.adjustTo(usedBytes);
    }
  }

  @Override
  public void close() {
    usedBytes = 0;
    account.adjustTo(0);
  }

  // Asking Spark takes a lock that all tasks share, so some of the spare bytes are kept for later.
  private long stepBytes() {
    return Math.min(spareBytes / 8, MAX_STEP_BYTES);
  }

  // Uses only the members of MemoryConsumer that are the same from Spark 3.5 to 4.x.
  private static final class Account extends MemoryConsumer {
    Account(TaskMemoryManager manager) {
      super(manager, manager.pageSizeBytes(), MemoryMode.ON_HEAP);
    }

    /** Returns whether Spark now grants all of {@code bytes}. */
    boolean adjustTo(long bytes) {
      long missing = bytes - getUsed();
      if (missing < 0) {
        freeMemory(-missing);
      }
      return missing <= 0 || acquireMemory(missing) == missing;
    }

    // Callers spill when a reservation is refused, never at Spark's request.
    @Override
    public long spill(long size, MemoryConsumer trigger) {
      return 0;
    }
  }
}

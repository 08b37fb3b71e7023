package io.overlap.cluster.remote;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** HDFS for a driver that dies, with no shutdown hooks, right after one step of publishing. */
public final class MortalHdfs extends DistributedFileSystem {
  /** The setting for the number of the last step, from 1. */
  public static final String LAST_STEP = "mortal.last.step";

  public static final int KILLED = 137;

  private static final AtomicInteger STEPS = new AtomicInteger();

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    boolean renamed = super.rename(from, to);
    boolean isCommitters = from.toString().contains("_temporary");
    if (!isCommitters && STEPS.incrementAndGet() == getConf().getInt(LAST_STEP, 0)) {
      Runtime.getRuntime().halt(KILLED);
    }
    return renamed;
  }
}

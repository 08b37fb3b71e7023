package io.overlap.sql.functions;

import io.overlap.job.filters.Members;
import io.overlap.spark.Run;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * This process's one copy of each file. The garbage collector drops a copy that no task is using
 * when it has long been idle, or memory is short.
 */
final class LoadedFiles {
  private static final Map<Path, LoadedFiles> BY_PATH = new ConcurrentHashMap<>();

  private @Nullable Object version;
  private @Nullable SoftReference<Members> loaded;

  private LoadedFiles() {}

  /** Tasks that want the same file wait for one of them to {@code load} it. */
  static Members get(Path path, Object version, Run.Step<Members> load) throws IOException {
    return BY_PATH.computeIfAbsent(path, unused -> new LoadedFiles()).get(version, load);
  }

  private synchronized Members get(Object wanted, Run.Step<Members> load) throws IOException {
    Members members = loaded != null && wanted.equals(version) ? loaded.get() : null;
    if (members == null) {
      loaded = null;
      members = load.run();
      version = wanted;
      loaded = new SoftReference<>(members);
    }
    return members;
  }
}

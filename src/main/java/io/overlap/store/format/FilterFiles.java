package io.overlap.store.format;

import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;

/** The file or the folder of a saved filter, on any file system. */
public interface FilterFiles {
  /** The part name of a filter that is a single file. */
  String WHOLE = "";

  /** The part of a folder that holds the header. */
  String HEADER = "_filter";

  /** The part of a folder that holds a shard. */
  static String shardPart(int index) {
    return String.format(Locale.ROOT, "part-%05d.pages", index);
  }

  /** Whether a file of this name belongs in a filter's folder. */
  static boolean isPart(String fileName) {
    return fileName.matches("_filter|part-\\d{5}\\.pages|_SUCCESS|_report\\.json");
  }

  /** What messages call the filter. */
  String name();

  boolean isFolder() throws IOException;

  /** The length of a part, or -1 if it does not exist. */
  long length(String part) throws IOException;

  InputStream open(String part, long offset) throws IOException;
}

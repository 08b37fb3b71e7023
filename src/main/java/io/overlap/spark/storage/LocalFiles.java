package io.overlap.spark.storage;

import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's local file system with no {@code .crc} files, and with the permissions that the user's
 * umask gives. Hadoop would set its own, by a {@code chmod} process for each file and folder.
 */
public final class LocalFiles extends LocalFileSystem {
  public LocalFiles() {
    super(new Raw());
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }

  // From Hadoop 3.5 on, initializing the file system would switch this on again.
  @Override
  public void setVerifyChecksum(boolean ignored) {
    super.setVerifyChecksum(false);
  }

  private static final class Raw extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) {}
  }
}

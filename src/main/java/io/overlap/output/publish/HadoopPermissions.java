package io.overlap.output.publish;

import io.overlap.store.files.Permissions;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.AclUtil;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/** Permissions on HDFS, and on any other file system that says it has them. */
final class HadoopPermissions extends Permissions<Path> {
  private final FileSystem fileSystem;

  HadoopPermissions(FileSystem fileSystem) {
    this.fileSystem = fileSystem;
  }

  @Override
  protected Optional<Entry<Path>> entry(Path path) throws IOException {
    try {
      return fileSystem.hasPathCapability(path, CommonPathCapabilities.FS_PERMISSIONS)
          ? Optional.of(entryOf(fileSystem.getFileStatus(path)))
          : Optional.empty();
    } catch (FileNotFoundException absent) {
      return Optional.empty();
    }
  }

  @Override
  protected List<Entry<Path>> children(Path folder) throws IOException {
    try {
      return Stream.of(fileSystem.listStatus(folder)).map(HadoopPermissions::entryOf).toList();
    } catch (FileNotFoundException movedByAnotherRun) {
      return List.of();
    }
  }

  @Override
  protected String acl(Path path) throws IOException {
    FileStatus status = fileSystem.getFileStatus(path);
    return status.hasAcl()
        ? AclEntry.aclSpecToString(
            AclUtil.getAclFromPermAndEntries(
                status.getPermission(), fileSystem.getAclStatus(path).getEntries()))
        : "";
  }

  @Override
  protected void setAcl(Path path, String acl) throws IOException {
    if (acl.isEmpty()) {
      fileSystem.removeAcl(path);
    } else {
      fileSystem.setAcl(path, AclEntry.parseAclSpec(acl, true));
    }
  }

  @Override
  protected void setMode(Path path, int mode) throws IOException {
    fileSystem.setPermission(path, new FsPermission((short) mode));
  }

  @Override
  protected boolean trySetOwner(Path path, String owner) throws IOException {
    return trySet(path, owner, null);
  }

  @Override
  protected boolean trySetGroup(Path path, String group) throws IOException {
    return trySet(path, null, group);
  }

  private boolean trySet(Path path, @Nullable String owner, @Nullable String group)
      throws IOException {
    try {
      fileSystem.setOwner(path, owner, group);
      return true;
    } catch (AccessControlException refused) {
      return false;
    }
  }

  private static Entry<Path> entryOf(FileStatus status) {
    return new Entry<>(
        status.getPath(),
        status.isDirectory(),
        status.getPermission().toShort(),
        status.getOwner(),
        status.getGroup());
  }
}

package io.overlap.store.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Keeps a new file or folder from being more widely readable than the ones that it replaces.
 *
 * @param <P> the file system's type of path
 */
public abstract class Permissions<P> {
  /** A file or folder. Its mode has the bits of {@code chmod}. */
  public record Entry<P>(P path, boolean isFolder, int mode, String owner, String group) {}

  /** Empty if nothing is there, or if the file system has no permissions. */
  protected abstract Optional<Entry<P>> entry(P path) throws IOException;

  protected abstract List<Entry<P>> children(P folder) throws IOException;

  /** The access control list as text, or an empty string if the mode says everything. */
  protected abstract String acl(P path) throws IOException;

  protected abstract void setAcl(P path, String acl) throws IOException;

  protected abstract void setMode(P path, int mode) throws IOException;

  /** False if this user may not do that. */
  protected abstract boolean trySetOwner(P path, String owner) throws IOException;

  /** False if this user may not do that. */
  protected abstract boolean trySetGroup(P path, String group) throws IOException;

  /**
   * Restricts {@code folder}, in which a replacement is staged, to users who can read {@code old}.
   */
  public final void restrict(P folder, List<P> old) throws IOException {
    List<Entry<P>> before = trees(old);
    Optional<Entry<P>> entry = before.isEmpty() ? Optional.empty() : entry(folder);
    if (entry.isEmpty()) {
      return;
    }
    Access folders = accessOf(before, Kind.FOLDER).orElseThrow();
    Access files = accessOf(before, Kind.FILE).orElseThrow();
    Access readers = files.group().equals(folders.group()) ? files : files.forAnyGroup();
    int mode =
        entry.get().mode()
            & folders.fullAccessWhereSearchable()
            & readers.forFolder().fullAccessWhereSearchable();
    give(List.of(entry.get()), folders.withMode(mode).withOwner(entry.get().owner()));
  }

  /**
   * Gives the files and folders of {@code replacement} the permissions of those in {@code old}.
   * Where these differ among themselves, it gives what they have in common.
   */
  public final void inherit(List<P> replacement, List<P> old) throws IOException {
    List<Entry<P>> before = trees(old);
    if (before.isEmpty()) {
      return;
    }
    List<Entry<P>> after = trees(replacement);
    List<Entry<P>> folders = after.stream().filter(Entry::isFolder).toList();
    List<Entry<P>> files = after.stream().filter(entry -> !entry.isFolder()).toList();
    give(files, accessOf(before, folders.isEmpty() ? Kind.SINGLE_FILE : Kind.FILE).orElseThrow());
    give(folders, accessOf(before, Kind.FOLDER).orElseThrow());
  }

  private enum Kind {
    FOLDER,
    FILE,
    /** A file with no folder of its own around it, so it also needs the old folders' limits. */
    SINGLE_FILE
  }

  private Optional<Access> accessOf(List<Entry<P>> entries, Kind kind) throws IOException {
    Optional<Access> files = common(entries.stream().filter(each -> !each.isFolder()).toList());
    Optional<Access> folders = common(entries.stream().filter(Entry::isFolder).toList());
    if (kind == Kind.FOLDER) {
      return folders.or(() -> files.map(Access::forFolder));
    }
    Optional<Access> ofFolders = folders.map(Access::forFile);
    return kind == Kind.SINGLE_FILE && files.isPresent() && ofFolders.isPresent()
        ? Optional.of(files.get().and(ofFolders.get()))
        : files.or(() -> ofFolders);
  }

  // Reading an access control list costs a call or a process, so the first entry's is used for all.
  private Optional<Access> common(List<Entry<P>> entries) throws IOException {
    String acl = entries.isEmpty() ? "" : acl(entries.get(0).path());
    return entries.stream()
        .map(entry -> new Access(entry.mode() & Access.ALL, entry.owner(), entry.group(), acl))
        .reduce(Access::and);
  }

  private void give(List<Entry<P>> entries, Access access) throws IOException {
    boolean aclDiffers = !entries.isEmpty() && !acl(entries.get(0).path()).equals(access.acl());
    for (Entry<P> entry : entries) {
      boolean hasGroup =
          entry.group().equals(access.group()) || trySetGroup(entry.path(), access.group());
      // The owner must be able to add _SUCCESS to a folder, and to remove it.
      int mode =
          (hasGroup ? access : access.forAnyGroup()).mode()
              | (entry.mode() & ~Access.ALL)
              | (entry.isFolder() ? Access.OWNER : 0);
      if (aclDiffers) {
        setAcl(entry.path(), access.acl());
      }
      if (aclDiffers || mode != entry.mode()) {
        setMode(entry.path(), mode);
      }
      if (!entry.owner().equals(access.owner())) {
        trySetOwner(entry.path(), access.owner());
      }
    }
  }

  private List<Entry<P>> trees(List<P> tops) throws IOException {
    List<Entry<P>> entries = new ArrayList<>();
    for (P top : tops) {
      entry(top).ifPresent(entries::add);
    }
    for (int i = 0; i < entries.size(); i++) {
      if (entries.get(i).isFolder()) {
        entries.addAll(children(entries.get(i).path()));
      }
    }
    return entries;
  }
}

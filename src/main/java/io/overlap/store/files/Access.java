package io.overlap.store.files;

/** Who may use a file or folder. Under an {@code acl}, the mode's group bits limit its entries. */
record Access(int mode, String owner, String group, String acl) {
  static final int ALL = 0777;
  static final int OWNER = 0700;
  private static final int READ = 0444;
  private static final int WRITE = 0222;
  private static final int SEARCH = 0111;

  Access withMode(int newMode) {
    return new Access(newMode, owner, group, acl);
  }

  Access withOwner(String newOwner) {
    return new Access(mode, newOwner, group, acl);
  }

  /** What both allow. */
  Access and(Access other) {
    return group.equals(other.group) && acl.equals(other.acl)
        ? withMode(mode & other.mode)
        : withMode(forAnyGroup().mode & other.forAnyGroup().mode);
  }

  /** Safe for any owning group: all but the owner get only the bits that group and others share. */
  Access forAnyGroup() {
    int both = (mode >> 3) & mode & 7;
    return withMode((mode & OWNER) | (both << 3) | both);
  }

  /** A file's access converted for a folder: whoever may read it may enter the folder. */
  Access forFolder() {
    return withMode((mode & ~SEARCH) | ((mode & READ) >> 2));
  }

  /**
   * A folder's access converted for a file: only users who may enter the folder may use the file.
   * The folder's ACL is dropped.
   */
  Access forFile() {
    int limit = (acl.isEmpty() ? this : forAnyGroup()).mode;
    int enters = limit & SEARCH;
    return new Access((enters << 2) | (limit & WRITE & (enters << 1)), owner, group, "");
  }

  /** All three bits for the owner, and for the group and the others if they may enter. */
  int fullAccessWhereSearchable() {
    return OWNER | ((mode & SEARCH) * 7);
  }
}

package io.overlap.store.format;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A saved filter at a {@code java.nio} path. */
public final class PathFilterFiles implements FilterFiles {
  private final Path path;

  public PathFilterFiles(Path path) {
    this.path = path;
  }

  @Override
  public String name() {
    return path.toString();
  }

  @Override
  public boolean isFolder() {
    return Files.isDirectory(path);
  }

  @Override
  public long length(String part) throws IOException {
    try {
      return Files.size(path.resolve(part));
    } catch (NoSuchFileException absent) {
      return -1;
    }
  }

  @Override
  public InputStream open(String part, long offset) throws IOException {
    SeekableByteChannel channel = Files.newByteChannel(path.resolve(part));
    try {
      return Channels.newInputStream(channel.position(offset));
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }
}

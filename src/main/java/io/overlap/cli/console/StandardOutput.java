package io.overlap.cli.console;

import io.overlap.model.OverlapException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;

/** The process's output, which unlike {@code System.out} does not hide a full disk. */
public final class StandardOutput extends OutputStream {
  private static final int FILE_TYPE_MASK = 0xF000;
  private static final int PIPE = 0x1000;
  private static final int SOCKET = 0xC000;

  private final OutputStream out = new FileOutputStream(StandardStreams.out());

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  /** Throws {@link ClosedChannelException} if the reader of a pipe has gone. */
  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      out.write(bytes, offset, length);
    } catch (IOException failure) {
      // Java identifies a broken pipe only by its message, which depends on the locale.
      if (isPipe()) {
        throw new ClosedChannelException();
      }
      throw new OverlapException("Cannot write to stdout: " + failure.getMessage(), failure);
    }
  }

  private static boolean isPipe() throws IOException {
    int type = (int) Files.getAttribute(StandardStreams.outPath(), "unix:mode") & FILE_TYPE_MASK;
    return type == PIPE || type == SOCKET;
  }
}

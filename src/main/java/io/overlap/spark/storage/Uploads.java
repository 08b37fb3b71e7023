package io.overlap.spark.storage;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.fs.BBPartHandle;
import org.apache.hadoop.fs.BBUploadHandle;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.MultipartUploader;
import org.apache.hadoop.fs.PartHandle;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UploadHandle;
import org.apache.hadoop.util.LimitInputStream;
import org.apache.hadoop.util.functional.FutureIO;

/**
 * Copies files by multipart uploads, which any process can make and another can complete. An upload
 * is the bytes of its own handle, followed by those of each part's handle.
 */
public final class Uploads {
  private static final String PART_SETTING = "overlap.publish.part.size";
  // S3 takes 10,000 parts, which at this size hold a file of 5 TB.
  private static final long DEFAULT_PART_BYTES = 512L << 20;

  private Uploads() {}

  /** Whether the store has multipart uploads, and no file permissions, which a copy would lose. */
  public static boolean areSupported(FileSystem fileSystem, Path path) throws IOException {
    return fileSystem.hasPathCapability(path, CommonPathCapabilities.FS_MULTIPART_UPLOADER)
        && !fileSystem.hasPathCapability(path, CommonPathCapabilities.FS_PERMISSIONS);
  }

  /** Uploads a copy of {@code from}. Nothing is at {@code to} until it is completed. */
  public static byte[][] upload(Storage storage, Path from, Path to)
      throws IOException, ReflectiveOperationException {
    FileSystem fileSystem = storage.fileSystem(from);
    long partBytes = fileSystem.getConf().getLongBytes(PART_SETTING, DEFAULT_PART_BYTES);
    long length = fileSystem.getFileStatus(from).getLen();
    try (MultipartUploader uploader = fileSystem.createMultipartUploader(to).build()) {
      UploadHandle upload = FutureIO.awaitFuture(uploader.startUpload(to));
      List<byte[]> handles = new ArrayList<>(List.of(upload.toByteArray()));
      for (long start = 0; start == 0 || start < length; start += partBytes) {
        long bytes = Math.min(partBytes, length - start);
        try (FSDataInputStream in = fileSystem.open(from)) {
          in.seek(start);
          InputStream part = new LimitInputStream(in, bytes);
          Object[] arguments = {upload, handles.size(), start + bytes == length, to, part, bytes};
          handles.add(putPart(uploader, arguments).toByteArray());
        }
      }
      return handles.toArray(byte[][]::new);
    }
  }

  /** Makes the {@code files} appear, many at a time. No call is still running when this ends. */
  public static void complete(FileSystem fileSystem, List<Path> files, List<byte[][]> uploads)
      throws IOException {
    List<CompletableFuture<?>> calls = new ArrayList<>();
    try (MultipartUploader uploader = fileSystem.createMultipartUploader(new Path("/")).build()) {
      try {
        for (int i = 0; i < files.size(); i++) {
          byte[][] handles = uploads.get(i);
          Map<Integer, PartHandle> parts = new HashMap<>();
          for (int part = 1; part < handles.length; part++) {
            parts.put(part, BBPartHandle.from(ByteBuffer.wrap(handles[part])));
          }
          UploadHandle upload = BBUploadHandle.from(ByteBuffer.wrap(handles[0]));
          calls.add(uploader.complete(upload, files.get(i), parts));
        }
      } finally {
        calls.forEach(call -> call.handle((file, failure) -> true).join());
      }
    }
    for (CompletableFuture<?> call : calls) {
      FutureIO.awaitFuture(call);
    }
  }

  // Hadoop 3.3.4 lacks the third argument, which says whether the part is the last.
  private static PartHandle putPart(MultipartUploader uploader, Object[] arguments)
      throws IOException, ReflectiveOperationException {
    Method put =
        Stream.of(MultipartUploader.class.getMethods())
            .filter(method -> method.getName().equals("putPart"))
            .findAny()
            .orElseThrow();
    Object[] taken =
        put.getParameterCount() == arguments.length ? arguments : ArrayUtils.remove(arguments, 2);
    return (PartHandle) FutureIO.awaitFuture((CompletableFuture<?>) put.invoke(uploader, taken));
  }
}

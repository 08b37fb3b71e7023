package io.overlap.store;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.overlap.kernel.filter.FilterShard;
import io.overlap.model.UsageException;
import io.overlap.store.format.FilterFiles;
import io.overlap.store.format.FilterHeader;
import io.overlap.store.format.FilterTerms;
import io.overlap.store.format.ShardWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Writes the shards of a filter, which must not change meanwhile. */
final class FilterSaver {
  private final List<ShardWriter> shards;
  private final FilterHeader header;

  private interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  FilterSaver(FilterTerms terms, List<FilterShard> shards) {
    this.shards = shards.stream().map(ShardWriter::new).toList();
    this.header = new FilterHeader(terms, this.shards.stream().map(ShardWriter::summary).toList());
  }

  void writeTo(OutputStream out) throws IOException {
    out.write(header.toBytes());
    for (ShardWriter shard : shards) {
      shard.writeTo(out);
    }
  }

  /** Replaces the target only once the new filter is complete. */
  void save(Path path) throws IOException {
    Path target = Files.exists(path) ? path.toRealPath() : path;
    if (Files.isDirectory(target) && !list(target).stream().allMatch(FilterSaver::isPart)) {
      throw new UsageException(
          path + " is a folder that holds more than a filter. Save the filter elsewhere.");
    }
    Replacement.write(target, this::stage);
  }

  private void stage(Path staged) throws IOException {
    if (shards.size() == 1) {
      write(staged, this::writeTo);
      return;
    }
    Files.createDirectory(staged);
    write(staged.resolve(FilterFiles.HEADER), out -> out.write(header.toBytes()));
    for (int index = 0; index < shards.size(); index++) {
      write(staged.resolve(FilterFiles.shardPart(index)), shards.get(index)::writeTo);
    }
  }

  private static void write(Path file, Content content) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE)) {
      content.writeTo(Channels.newOutputStream(channel));
      channel.force(false);
    }
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }

  private static boolean isPart(Path file) {
    return FilterFiles.isPart(String.valueOf(file.getFileName()));
  }
}

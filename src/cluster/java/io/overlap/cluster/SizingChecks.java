package io.overlap.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.overlap.cluster.remote.FirstShuffle;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Terabytes of sparse files, planned for 4,000 cores. Spark must get the stages of the plan. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SizingChecks {
  private static final int CORES = 4000;
  private static final long FILE_BYTES = 20_000_000_000L;

  private Standalone cluster;
  private Application app;
  private Path seen;

  @BeforeAll
  void start() throws Exception {
    cluster = new Standalone(Spark.FOUR);
    seen = cluster.folder().resolve("seen");
    app =
        cluster
            .submit()
            .set("spark.cores.max", CORES)
            .set("spark.driver.memory", "2g")
            .set("spark.executor.cores", 2)
            .set("spark.executor.memory", "2g")
            .set("spark.extraListeners", FirstShuffle.class.getName())
            .set(FirstShuffle.FILE, seen)
            .application();
  }

  @AfterAll
  void stop() throws Exception {
    try {
      app.close();
    } finally {
      cluster.close();
      FileUtils.deleteDirectory(cluster.folder().resolve("sparse").toFile());
    }
  }

  @Test
  void aUnionOfTwiceSixtyTerabytesOfText() throws Exception {
    Path side = linked("text", "txt", lines(), new byte[0], 3000);
    int[] sizes = sizesInPlanAndInSpark("union", side, side, "--count");
    assertThat(sizes[0]).isBetween(30_000, 40_000);
    assertThat(2 * 3000 * FILE_BYTES / sizes[0] / sizes[1]).isGreaterThan(64_000);
  }

  @Test
  void aUnionOfTwiceSixTerabytesOfParquet() throws Exception {
    Path small = cluster.folder().resolve("small.parquet");
    app.ok("union", Files.write(cluster.folder().resolve("small.txt"), lines()), "-o", small);
    byte[] whole = Files.readAllBytes(small);
    Path side = linked("parquet", "parquet", whole, footerOfSparseFile(whole), 300);
    int[] sizes = sizesInPlanAndInSpark("union", side, side, "--count");
    assertThat(sizes[0]).isBetween(CORES, 20_000);
    assertThat(2 * 300 * FILE_BYTES / sizes[0] / sizes[1]).isGreaterThan(45_000);
  }

  @Test
  void allCoresReadTheMembersOfAFilter() throws Exception {
    Path members = linked("members", "txt", lines(), new byte[0], 2);
    Path filter = cluster.folder().resolve("members.bloom");
    Files.deleteIfExists(seen);
    app.run(
        "bloom", "build", members, "--filter-size", "250m", "--expected-keys", "2e8", "-o", filter);
    assertThat(seenBySpark()[0]).isGreaterThanOrEqualTo(CORES);
  }

  /** The tasks and the partitions of the first stage, which must be those that were explained. */
  private int[] sizesInPlanAndInSpark(Object... command) throws Exception {
    String plan = String.join("\n", app.ok(List.of(command), "--explain")).replace(",", "");
    Matcher first = Pattern.compile("(\\d+) tasks (\\d+) partitions").matcher(plan);
    assertThat(first.find()).as(plan).isTrue();
    Files.deleteIfExists(seen);
    assertThat(app.run(command).exitCode()).isNotZero();
    int[] sizes = seenBySpark();
    assertThat(sizes[0])
        .as(plan)
        .isCloseTo(Integer.parseInt(first.group(1)), withinPercentage(0.1));
    assertThat(sizes[1]).as(plan).isEqualTo(Integer.parseInt(first.group(2)));
    return sizes;
  }

  private int[] seenBySpark() throws IOException {
    return Stream.of(Files.readString(seen).split(" ")).mapToInt(Integer::parseInt).toArray();
  }

  /** The end of a file that repeats the one row group of {@code small}, each time much larger. */
  private static byte[] footerOfSparseFile(byte[] small) throws IOException {
    int length = ByteBuffer.wrap(small).order(ByteOrder.LITTLE_ENDIAN).getInt(small.length - 8);
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(small, small.length - 8 - length, length));
    RowGroup model = footer.getRow_groups().get(0);
    long groupBytes = 125_000_000;
    long rows = groupBytes / 36;
    footer.setRow_groups(new ArrayList<>());
    for (long start = 4; start + groupBytes < FILE_BYTES; start += groupBytes) {
      RowGroup group = model.deepCopy().setNum_rows(rows).setFile_offset(start);
      ColumnMetaData chunk =
          group.setTotal_compressed_size(groupBytes).getColumns().get(0).getMeta_data();
      chunk.setNum_values(rows).setData_page_offset(start).unsetDictionary_page_offset();
      chunk.setTotal_compressed_size(groupBytes).setTotal_uncompressed_size(groupBytes);
      footer.addToRow_groups(group);
    }
    var end = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, end);
    end.write(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(end.size()).array());
    end.write(small, small.length - 4, 4);
    return end.toByteArray();
  }

  private static byte[] lines() {
    return IntStream.range(0, 100_000)
        .mapToObj(i -> "a query of the usual length " + i + "\n")
        .collect(Collectors.joining())
        .getBytes(StandardCharsets.UTF_8);
  }

  /** A folder of so many hard links to one sparse file. */
  private Path linked(String name, String suffix, byte[] start, byte[] end, int count)
      throws IOException {
    Path folder = Files.createDirectories(cluster.folder().resolve("sparse").resolve(name));
    Path first = folder.resolve("part-0." + suffix);
    try (var file = new RandomAccessFile(first.toFile(), "rw")) {
      file.write(start);
      file.setLength(FILE_BYTES);
      file.seek(FILE_BYTES - end.length);
      file.write(end);
    }
    for (int i = 1; i < count; i++) {
      Files.createLink(folder.resolve("part-" + i + "." + suffix), first);
    }
    return folder;
  }
}

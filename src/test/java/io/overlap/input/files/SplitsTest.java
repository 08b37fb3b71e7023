package io.overlap.input.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;

class SplitsTest {
  private static final long SPLIT_BYTES = 128 << 20;

  @Test
  void cutsALargeFileWithNoGap() {
    long length = 300_000_000_001L;
    List<FilePiece[]> splits =
        Splits.plan(List.of(file("a", length)), SPLIT_BYTES, Splits.Cut.ANYWHERE);
    long end = 0;
    for (FilePiece piece : splits.stream().flatMap(Arrays::stream).toList()) {
      assertThat(piece.start()).isEqualTo(end);
      end = piece.endExclusive();
    }
    assertThat(end).isEqualTo(length);
    assertThat(splits).hasSize(2236);
  }

  @Test
  void neverCutsACompressedFile() {
    assertThat(Splits.plan(List.of(file("a.bz2", 1L << 33)), SPLIT_BYTES, Splits.Cut.ANYWHERE))
        .hasSize(1);
  }

  @Test
  void joinsThousandsOfSmallFiles() {
    List<FileStatus> files = IntStream.range(0, 10_000).mapToObj(i -> file("f" + i, 100)).toList();
    List<FilePiece[]> splits = Splits.plan(files, SPLIT_BYTES, Splits.Cut.ANYWHERE);
    assertThat(splits).hasSize(2);
    assertThat(splits.stream().flatMap(Arrays::stream).map(FilePiece::path).toList())
        .isEqualTo(files.stream().map(FileStatus::getPath).toList());
  }

  private static FileStatus file(String name, long length) {
    return new FileStatus(length, false, 1, 0, 0, new Path("file:/" + name));
  }
}

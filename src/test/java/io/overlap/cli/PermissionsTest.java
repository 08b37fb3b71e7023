package io.overlap.cli;

import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.overlap.model.RoaringFormat;
import io.overlap.store.BloomFilter;
import io.overlap.store.IntegerSet;
import io.overlap.testing.RemoteFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing that is written is more widely readable than what it replaces. */
class PermissionsTest {
  @TempDir Path folder;
  private Path keys;
  private Path out;

  @BeforeEach
  void writeKeys() {
    keys = file(folder, "keys.txt", "1\n2\n");
    out = folder.resolve("out");
  }

  @AfterEach
  void removeHooks() {
    RemoteFiles.removeHooks();
  }

  @ParameterizedTest
  @CsvSource({"700, 644, 700", "755, 600, 700", "750, 640, 750"})
  void aFolderKeepsItsModesAndIsStagedUnderThem(String ofFolder, String ofFiles, String staged)
      throws Exception {
    ok("union", keys, "-o", out);
    shell("chmod %s out/* && chmod %s out".formatted(ofFiles, ofFolder));
    Set<String> whileStaged = new ConcurrentSkipListSet<>();
    RemoteFiles.beforeOpen(
        path -> {
          if (TaskContext.get() != null) {
            Path area =
                children(folder).stream()
                    .filter(each -> each.toFile().isHidden())
                    .findAny()
                    .orElseThrow();
            whileStaged.addAll(modes(children(area)));
          }
        });

    ok("union", RemoteFiles.name(keys), "-o", out, "--overwrite");

    assertThat(whileStaged).containsExactly(staged);
    assertThat(modes(List.of(out))).containsExactly(ofFolder);
    assertThat(modes(children(out))).containsExactly(ofFiles);
  }

  @Test
  void filesReportsAndPagesKeepTheirModeAndAReceiptTakesItsOutputs() throws Exception {
    List<Path> files = Stream.of("out.txt", "report", "page").map(folder::resolve).toList();
    List<Object> union = List.of("union", keys, "-o", files.get(0), "--report", files.get(1));
    List<Object> compare = List.of("compare", keys, keys, "--names=a,b", "--html", files.get(2));
    ok(union);
    ok(compare);
    shell("chmod 600 out.txt report page");

    ok(union, "--sort", "--overwrite", "--skip-existing");
    ok(compare);

    assertThat(modes(files)).containsExactly("600");
    assertThat(modes(List.of(folder.resolve(".out.txt.receipt")))).containsExactly("600");
  }

  @Test
  void aFilterStaysPrivateAsAFileAndAsAFolder() throws Exception {
    List<Object> build = List.of("bloom", "build", keys, "-o", out, "--expected-keys=99");
    ok(build, "--shards=2");
    shell("chmod 700 out");

    ok(build, "--overwrite");
    assertThat(modes(List.of(out))).containsExactly("600");
    ok("bloom", "add", out, keys, "--in-place");
    assertThat(modes(List.of(out))).containsExactly("600");
    ok(build, "--shards=2", "--overwrite");
    assertThat(modes(List.of(out))).containsExactly("700");
    assertThat(modes(children(out))).containsExactly("600");
  }

  @Test
  void aServiceSavesUnderTheEarlierMode() throws Exception {
    shell("touch out set && chmod 600 out set");

    BloomFilter.create(10, 0.01).save(out);
    new IntegerSet().save(folder.resolve("set"), RoaringFormat.ROARING);

    assertThat(modes(List.of(out, folder.resolve("set")))).containsExactly("600");
  }

  @Test
  void theGroupStays() throws Exception {
    ok("union", keys, "-o", out);
    assumeTrue(Shell.run(folder, "chgrp -R 4242 out").exitCode() == 0, "Only root can set it.");

    ok("union", keys, "-o", out, "--overwrite");

    assertThat(shell("stat -c %g out out/* | sort -u")).isEqualTo("4242\n");
  }

  // The group's bits then show the list's mask, and would alone let the whole group read.
  @Test
  void anAccessControlListStays() throws Exception {
    String share = "touch out.txt && chmod 600 out.txt && setfacl -m u:4242:r out.txt";
    assumeTrue(Shell.run(folder, share).exitCode() == 0, "There is no setfacl, or no lists.");

    ok("union", keys, "-o", folder.resolve("out.txt"), "--overwrite");

    assertThat(shell("getfacl -cn out.txt").strip().lines())
        .containsExactly("user::rw-", "user:4242:r--", "group::---", "mask::r--", "other::---");
  }

  @Test
  void sparksOwnScratchFoldersArePrivate() throws IOException {
    ok("union", keys);
    var local = SparkEnv.get().blockManager().diskBlockManager().localDirs();
    assertThat(modes(Stream.of(local).map(each -> each.toPath()).toList())).containsExactly("700");
  }

  private String shell(String script) throws Exception {
    Shell ran = Shell.run(folder, script);
    assertThat(ran.exitCode()).as(ran.err()).isZero();
    return ran.out();
  }

  private static Set<String> modes(List<Path> paths) throws IOException {
    Set<String> modes = new TreeSet<>();
    for (Path path : paths) {
      modes.add(Integer.toOctalString((Integer) Files.getAttribute(path, "unix:mode") & 0777));
    }
    return modes;
  }

  private static List<Path> children(Path parent) throws IOException {
    try (Stream<Path> entries = Files.list(parent)) {
      return entries.toList();
    }
  }
}

package io.overlap.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.model.Input;
import io.overlap.testing.RemoteFiles;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A session that is set to pass over damaged and missing files, as some clusters' are. */
class LenientSessionTest {
  private static final String CORRUPT = "spark.sql.files.ignoreCorruptFiles";

  @TempDir Path folder;
  private final SparkSession spark = TestSpark.session().newSession();
  private final Overlap overlap = Overlap.on(spark);
  private Path table;
  private Path part;
  private Dataset<Row> frame;

  @BeforeEach
  void writeTwoFiles() throws IOException {
    spark.conf().set(CORRUPT, "true");
    spark.conf().set("spark.sql.files.ignoreMissingFiles", "true");
    table = folder.resolve("table");
    spark.range(0, 10, 1, 2).write().parquet(table.toString());
    try (Stream<Path> files = Files.list(table)) {
      part = files.filter(file -> file.toString().endsWith(".parquet")).findFirst().orElseThrow();
    }
    frame = spark.read().parquet(table.toString());
    frame.createOrReplaceTempView("ids");
  }

  @AfterEach
  void leavesTheSessionAlone() {
    RemoteFiles.removeHooks();
    assertThat(spark.conf().get(CORRUPT)).isEqualTo("true");
  }

  @Test
  void aDamagedFileFailsTheJob() throws IOException {
    Files.write(part, new byte[(int) Files.size(part)]);
    assertThat(frame.collectAsList()).hasSize(5);
    for (Input input :
        new Input[] {
          Input.of(table.toString()), Input.of("ids").withFormat("table"), Overlap.input("f", frame)
        }) {
      assertThatThrownBy(() -> overlap.union(input).count()).hasMessageStartingWith("Cannot read");
    }
  }

  @Test
  void aMissingFileFailsTheJob() throws IOException {
    Files.delete(part);
    assertThatThrownBy(() -> overlap.union(Overlap.input("f", frame)).count())
        .hasMessageContaining(part.getFileName().toString());
  }

  @Test
  void aDatasetThatCannotBeReadStrictlyIsRefused() {
    Input joined = Overlap.input("joined", frame.join(frame, "id"));
    assertThatThrownBy(() -> overlap.union(joined).count())
        .hasMessageContaining(CORRUPT + " on, Spark could leave out part of joined");
    assertThat(overlap.union(Overlap.input("range", spark.range(3).distinct())).count())
        .isEqualTo(3);
  }

  @Test
  void aColumnarFileThatIsReplacedWhileItIsReadFailsTheJob() {
    RemoteFiles.beforeOpen(
        path -> {
          if (TaskContext.get() != null) {
            Files.setLastModifiedTime(part, FileTime.fromMillis(1000));
          }
        });
    assertThatThrownBy(() -> overlap.union(Input.of(RemoteFiles.name(table))).count())
        .hasMessageContaining(part.getFileName() + " changed while it was being read");
  }
}

package io.overlap.job.lifecycle;

import io.overlap.input.files.InputFiles;
import io.overlap.input.files.Listing;
import io.overlap.model.Output;
import io.overlap.model.OutputFormat;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.output.format.ResultRows;
import io.overlap.output.table.FolderTable;
import io.overlap.output.table.NamedTable;
import io.overlap.output.table.OutputTable;
import io.overlap.output.table.TableColumns;
import io.overlap.spark.Run;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A table that Spark commits itself. The result waits on the executors' disks until the guards have
 * passed, and only then is the table touched.
 */
public final class TableDestination implements Destination {
  private final Job job;
  private final OutputTable table;
  private final Optional<TableColumns> existing;
  private @Nullable Dataset<Row> staged;
  private List<String> partitionColumns = List.of();

  private TableDestination(Job job, OutputTable table) {
    this.job = job;
    this.table = table;
    existing = table.columns().map(columns -> new TableColumns(table.name(), columns));
  }

  /** Refuses at once a table that may not be written. */
  public static TableDestination claim(Job job, Output output) throws IOException {
    if (job.request().options().skipsExisting()) {
      throw new UsageException(
          "--skip-existing cannot tell which job wrote a table. Use --overwrite instead.");
    }
    Optional<String> source =
        output.dataSource().or(() -> output.format().map(OutputFormat::toString));
    OutputTable table =
        output.table().isPresent()
            ? new NamedTable(job.run().session(), output.table().get(), source)
            : inFolder(job.run(), output.location().orElseThrow(), source.orElseThrow());
    Clashes.checkTable(job, table);
    if (table.columns().isPresent()) {
      if (!output.overwrites()) {
        throw new UsageException(
            table.name() + " already exists. Replace its rows with --overwrite.");
      }
      table.checkReplaceable();
      if ((output.table().isPresent() && source.isPresent())
          || !output.partitionColumns().isEmpty()) {
        job.run().note(table.name() + " exists, so it keeps its own format and partitioning.");
      }
    }
    return job.add(new TableDestination(job, table));
  }

  /** Throws if the table exists, and cannot hold rows of {@code schema}. */
  public void checkHolds(StructType schema) {
    existing.ifPresent(columns -> columns.checkHold(schema));
  }

  /** Computes the rows, and returns their number. A new table is partitioned {@code by}. */
  public long stage(ResultRows rows, List<String> by) {
    checkHolds(rows.schema());
    ResultRows kept = rows.persisted(job.run());
    long count = kept.rows().count();
    Dataset<Row> frame = kept.inParts(job.run()).toFrame(job.run().session());
    staged = existing.map(columns -> columns.arrange(frame)).orElse(frame);
    partitionColumns = by;
    return count;
  }

  @Override
  public void complete(Report report) {
    existing.ifPresent(columns -> columns.checkLengths(Objects.requireNonNull(staged)));
  }

  @Override
  public void publish() {
    Dataset<Row> rows = Objects.requireNonNull(staged);
    job.run()
        .step(
            "Writing the table",
            () -> {
              if (existing.isPresent()) {
                table.replaceRows(rows);
              } else {
                table.create(rows, partitionColumns);
              }
              return rows;
            });
  }

  private static OutputTable inFolder(Run run, String location, String source) throws IOException {
    Path folder = run.storage().resolve(location);
    FileSystem fileSystem = run.storage().fileSystem(folder);
    if (!fileSystem.exists(folder) || fileSystem.listStatus(folder).length == 0) {
      return new FolderTable(source, folder, Optional.empty());
    }
    if (InputFiles.tableAt(new Listing(run.storage()), location)
        .filter(kind -> kind.source().equals(source))
        .isEmpty()) {
      throw new UsageException(
          "%s exists and is no %s table, so it is left alone. Remove it, or choose another name."
              .formatted(Storage.display(folder), source));
    }
    StructType columns = run.session().read().format(source).load(folder.toString()).schema();
    return new FolderTable(source, folder, Optional.of(columns));
  }
}

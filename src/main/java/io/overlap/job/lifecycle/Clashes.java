package io.overlap.job.lifecycle;

import io.overlap.input.Source;
import io.overlap.input.files.Globs;
import io.overlap.input.files.Listing;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.output.publish.JobPaths;
import io.overlap.output.table.OutputTable;
import io.overlap.spark.rows.Seqs;
import io.overlap.spark.rows.TablePlaces;
import io.overlap.spark.storage.Storage;
import io.overlap.store.files.Owner;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * Refuses a request that would write over something that it reads, write one place twice, or write
 * in or over a history or a table whose owner it is not.
 */
final class Clashes {
  private Clashes() {}

  /** Checks the report's path alone, so that any other clash can be reported in it. */
  static void checkReport(Request request, Listing listing, String location) throws IOException {
    Storage storage = listing.storage();
    Path report = storage.resolve(location);
    for (String output : request.written()) {
      var places = new JobPaths();
      places.writes("output", storage.resolve(output));
      places.writes("report", report);
    }
    var places = new JobPaths();
    places.writes("report", report);
    addNamedReads(request, listing, places);
    for (Input input : request.inputs()) {
      if (willMatch(input, storage, report)) {
        places.reads(report);
      }
    }
    new HadoopOwners(storage).check(report, Set.of());
  }

  /** Checks the paths as they were named, which needs no Spark. */
  static void checkOutputs(Request request, Listing listing) throws IOException {
    addNamedReads(request, listing, written(request, listing.storage()));
    var owners = new HadoopOwners(listing.storage());
    for (String location : request.written()) {
      Path path = listing.storage().resolve(location);
      Owner writer = request.owners().get(location);
      owners.check(
          writer == Owner.HISTORY ? path.getParent() : path,
          writer == null ? Set.of() : Set.of(writer));
    }
  }

  private static void addNamedReads(Request request, Listing listing, JobPaths places) {
    request.alsoRead().forEach(location -> places.reads(listing.storage().resolve(location)));
    for (Input input : request.inputs()) {
      roots(input, listing).forEach(root -> places.reads(root.getPath()));
    }
  }

  /** Checks the files that were found, which links or a catalog can put anywhere. */
  static void checkOpened(Request request, Storage storage, List<Source> sources) {
    if (request.written().isEmpty() && request.options().reportFile().isEmpty()) {
      return;
    }
    addOpenedReads(sources, storage, written(request, storage));
  }

  /** Checks a table to be written, by its name and by its folder. */
  static void checkTable(Job job, OutputTable table) throws IOException {
    TablePlaces target = table.places();
    for (Source source : job.sources()) {
      for (String name : source.tables().names()) {
        if (target.names().stream().anyMatch(name::equalsIgnoreCase)) {
          throw new UsageException(
              "%s is read by the input %s. Write to another table."
                  .formatted(table.name(), source.name()));
        }
      }
    }
    Storage storage = job.run().storage();
    JobPaths places = written(job.request(), storage);
    target.folders().forEach(folder -> places.writes("output table", qualified(folder, storage)));
    job.request().alsoRead().forEach(location -> places.reads(storage.resolve(location)));
    addOpenedReads(job.sources(), storage, places);
    for (Path folder : target.folders()) {
      if (hasFileSystem(folder, storage)) {
        new HadoopOwners(storage).check(qualified(folder, storage), writersOf(job, table));
      }
    }
  }

  /**
   * The kinds of {@link Owner} as which Spark may write {@code table}, so that their folder is not
   * refused.
   */
  private static Set<Owner> writersOf(Job job, OutputTable table) {
    if (table.columns().isEmpty()) {
      // Iceberg leaves the files of a dropped table, and makes the next of that name among them.
      return Set.of(Owner.ICEBERG);
    }
    for (String name : table.places().names()) {
      LogicalPlan leaf =
          job.run().session().table(name).queryExecution().analyzed().collectLeaves().head();
      if (leaf instanceof HiveTableRelation) {
        return Set.of();
      }
      if (leaf instanceof LogicalRelation files && files.catalogTable().isDefined()) {
        return Seqs.stream(files.catalogTable().get().provider().toList())
            .flatMap(source -> Owner.ofSource(source).stream())
            .collect(Collectors.toSet());
      }
    }
    // A catalog of its own has loaded the table from this folder.
    return Set.of(Owner.DELTA, Owner.HUDI, Owner.ICEBERG);
  }

  private static boolean hasFileSystem(Path folder, Storage storage) {
    try {
      storage.fileSystem(qualified(folder, storage));
      return true;
    } catch (IOException | RuntimeException | LinkageError onlyItsCatalogReachesIt) {
      return false;
    }
  }

  private static void addOpenedReads(List<Source> sources, Storage storage, JobPaths places) {
    for (Source source : sources) {
      source.tables().folders().forEach(folder -> places.reads(qualified(folder, storage)));
      source
          .files()
          .ifPresent(
              found -> {
                found.roots().forEach(root -> places.reads(root.getPath()));
                found.files().forEach(file -> places.reads(file.getPath()));
              });
    }
  }

  // A catalog may reach a table's store without any Hadoop file system for its scheme.
  private static Path qualified(Path folder, Storage storage) {
    return folder.toUri().getScheme() == null ? storage.resolve(folder.toString()) : folder;
  }

  private static JobPaths written(Request request, Storage storage) {
    var places = new JobPaths();
    request.written().forEach(location -> places.writes("output", storage.resolve(location)));
    request
        .options()
        .reportFile()
        .ifPresent(file -> places.writes("report", storage.resolve(file)));
    return places;
  }

  // A name that leads to no file may be a table's. If it is a mistake, opening the input says so.
  private static List<FileStatus> roots(Input input, Listing listing) {
    try {
      return Globs.roots(listing, listing.storage().resolve(input.location()));
    } catch (IOException | UsageException noFiles) {
      return List.of();
    }
  }

  private static boolean willMatch(Input input, Storage storage, Path file) {
    try {
      return Globs.covers(storage.resolve(input.location()), file);
    } catch (IOException | UsageException noGlob) {
      return false;
    }
  }
}

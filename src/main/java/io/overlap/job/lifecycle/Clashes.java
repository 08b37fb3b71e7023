package io.overlap.job.lifecycle;

import io.overlap.input.Source;
import io.overlap.input.files.Globs;
import io.overlap.input.files.Listing;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.output.publish.JobPaths;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Refuses a request that would write over something that it reads, or write one place twice. */
final class Clashes {
  private Clashes() {}

  /** Checks the report's path alone, so that any other clash can be reported in it. */
  static void checkReport(Request request, Listing listing, String location) {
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
  }

  /** Checks the paths as they were named, which needs no Spark. */
  static void checkOutputs(Request request, Listing listing) {
    addNamedReads(request, listing, written(request, listing.storage()));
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
    JobPaths places = written(request, storage);
    for (Source source : sources) {
      source
          .files()
          .ifPresent(
              found -> {
                found.roots().forEach(root -> places.reads(root.getPath()));
                found.files().forEach(file -> places.reads(file.getPath()));
              });
    }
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

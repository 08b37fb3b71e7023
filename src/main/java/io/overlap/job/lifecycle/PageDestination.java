package io.overlap.job.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.output.publish.Publication;
import io.overlap.report.Page;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.Path;

/** An HTML page that is made from a job's report. */
public final class PageDestination extends PathDestination {
  private final Content content;
  private final boolean explainsGuards;

  /** Makes the page. */
  @FunctionalInterface
  public interface Content {
    String of(Report report) throws IOException;
  }

  private PageDestination(Publication publication, Content content, boolean explainsGuards) {
    super(publication);
    this.content = content;
    this.explainsGuards = explainsGuards;
  }

  /**
   * Refuses a file that is not an earlier page, unless it {@code overwrites}. A page that {@code
   * explainsGuards} is published even if one trips.
   */
  public static void claim(
      Job job, String location, boolean overwrites, boolean explainsGuards, Content content)
      throws IOException {
    Storage storage = job.run().storage();
    Path path = storage.resolve(location);
    var publication =
        new Publication(storage, path, Publication.Shape.FILE, Publication.Existing.REPLACE);
    job.add(new PageDestination(publication, content, explainsGuards));
    String start = overwrites ? "" : storage.startOf(path, Page.START.length());
    if (!start.isEmpty() && !start.equals(Page.START)) {
      throw new UsageException(
          Storage.display(path) + " is not an earlier page. Replace it with --overwrite.");
    }
  }

  @Override
  public boolean explainsGuards() {
    return explainsGuards;
  }

  @Override
  public void complete(Report report) throws IOException {
    try (OutputStream out = publication.fileSystem().create(publication.staged(), false)) {
      out.write(content.of(report).getBytes(UTF_8));
    }
    super.complete(report);
  }
}

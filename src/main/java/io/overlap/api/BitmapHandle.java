package io.overlap.api;

import io.overlap.input.files.InputFiles;
import io.overlap.input.files.Listing;
import io.overlap.job.filters.KeyPredicate;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.roaring.RoaringInput;
import io.overlap.model.Compression;
import io.overlap.model.Input;
import io.overlap.model.Output;
import io.overlap.model.OutputFormat;
import io.overlap.model.Report;
import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import io.overlap.spark.storage.Storage;
import io.overlap.store.IntegerSetFile;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A bitmap, which is a saved integer set, on any Hadoop file system. The keys of every input are
 * read as integers. Methods that return a {@link SetOperation} run nothing yet. For a service with
 * no Spark, see {@link io.overlap.store.IntegerSet}.
 */
public final class BitmapHandle {
  private final Overlap overlap;
  private final String location;
  private final @Nullable RoaringFormat format;
  private final boolean overwrites;

  BitmapHandle(Overlap overlap, String location) {
    this(overlap.with(overlap.options().withIntegers()), location, null, false);
    if (location.isEmpty()) {
      throw new UsageException("The bitmap's name is empty. Give its file.");
    }
  }

  private BitmapHandle(
      Overlap overlap, String location, @Nullable RoaringFormat format, boolean overwrites) {
    this.overlap = overlap;
    this.location = location;
    this.format = format;
    this.overwrites = overwrites;
  }

  /** Sets the file's layout. By default it is {@linkplain RoaringFormat#ofFileName its name's}. */
  public BitmapHandle withFormat(RoaringFormat chosen) {
    return new BitmapHandle(overlap, location, chosen, overwrites);
  }

  /** Lets {@link #build} replace the file, once the new one is whole. By default it refuses. */
  public BitmapHandle withOverwrite() {
    return new BitmapHandle(overlap, location, format, true);
  }

  /** Writes the file, as the distinct values of one or more inputs. This runs Spark jobs. */
  public Report build(List<Input> members) {
    OutputFormat written =
        layoutOf(location) == RoaringFormat.ROARING ? OutputFormat.ROARING : OutputFormat.ROARING64;
    if (location.endsWith("/")
        || Compression.of(location) != Compression.NONE
        || OutputFormat.of(location).orElse(written) != written) {
      throw new UsageException(
          "%s is no name for one file of the %s format. End it in %s."
              .formatted(location, written, written.suffix()));
    }
    Output output = Output.toFile(location).withFormat(written);
    return new SetOperation(overlap.request("bitmap build", members), Selection.union())
        .writeTo(overwrites ? output.withOverwrite() : output);
  }

  /** Writes the file, as the distinct values of one or more inputs. This runs Spark jobs. */
  public Report build(Input... members) {
    return build(List.of(members));
  }

  /** The distinct values of {@code keys} that are in the set. */
  public SetOperation present(Input keys) {
    return query(keys, Selection.intersect(2));
  }

  /** The distinct values of {@code keys} that are not in the set. */
  public SetOperation absent(Input keys) {
    return query(keys, Selection.subtract());
  }

  /**
   * Reads the file now, and broadcasts it for use as a {@code Column}. The caller must close the
   * result.
   *
   * @throws UsageException if it is too large to broadcast
   */
  public Membership broadcast() {
    return new Membership(KeyPredicate.ofBitmap(overlap.engine(), location, savedLayout()));
  }

  /**
   * Opens the file, for its figures and for single values. It starts no Spark. The caller must
   * close the result.
   */
  public IntegerSetFile open() throws IOException {
    Storage storage = overlap.engine().driverStorage();
    List<FileStatus> files = InputFiles.list(new Listing(storage), location).files();
    if (files.size() != 1) {
      throw new UsageException(
          "%s holds %d files, and a saved set is one. Join them with bitmap build."
              .formatted(location, files.size()));
    }
    Path path = files.get(0).getPath();
    FSDataInputStream in = storage.fileSystem(path).open(path);
    return IntegerSetFile.of(
        new RoaringInput(
            Storage.display(path), layoutOf(path.getName()), files.get(0).getLen(), in::readFully),
        in);
  }

  private SetOperation query(Input keys, Selection selection) {
    Input saved = Input.of(location).withFormat(savedLayout().toString());
    return new SetOperation(overlap.request("bitmap query", List.of(keys, saved)), selection);
  }

  /** The layout, by the name of the first file, since the location may be a folder or a glob. */
  private RoaringFormat savedLayout() {
    try {
      List<FileStatus> files =
          InputFiles.list(new Listing(overlap.engine().driverStorage()), location).files();
      return layoutOf(files.isEmpty() ? location : files.get(0).getPath().getName());
    } catch (UsageException unlisted) {
      // The job that reads the set fails on the same listing, and puts the failure in its report.
      return layoutOf(location);
    }
  }

  private RoaringFormat layoutOf(String fileName) {
    return format == null ? RoaringFormat.ofFileName(fileName) : format;
  }
}

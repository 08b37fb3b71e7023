package io.overlap.input.files;

import io.overlap.model.UsageException;
import io.overlap.spark.storage.Storage;
import io.overlap.store.files.Owner;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.package$;

/** The kinds of folder in which a log, and not the listing, says which files hold the rows. */
public enum TableFormat {
  DELTA(Owner.DELTA, "delta"),
  HUDI(Owner.HUDI, "hudi"),
  STREAMING_SINK(Owner.STREAMING_SINK, ""),
  ICEBERG(Owner.ICEBERG, "iceberg"),
  HIVE_ACID(Owner.HIVE_ACID, "");

  private final Owner owner;
  private final String source;

  TableFormat(Owner owner, String source) {
    this.owner = owner;
    this.source = source;
  }

  /** The name of the Spark data source that reads it; empty if it has none of its own. */
  public String source() {
    return source;
  }

  /** The kind of table that has its log in {@code folder}. The folder need not be listed. */
  static Optional<TableFormat> ofLogIn(Listing listing, Path folder) throws IOException {
    for (TableFormat format : values()) {
      Optional<Path> log = format.owner.log().map(name -> Storage.child(folder, name));
      if (log.isPresent()
          && listing.isFolder(log.get())
          && (format != ICEBERG
              || listing.names(log.get()).stream().anyMatch(Owner::isIcebergMetadata))) {
        return Optional.of(format);
      }
    }
    return Optional.empty();
  }

  /** Refuses to read {@code location} as files, since it is, holds or lies in {@code table}. */
  public UsageException refusal(String location, String relation, Path table) {
    return new UsageException(
        "%s %s %s, whose log says which files hold its rows. %s"
            .formatted(location, relation, owner.description(), wayOut(Storage.display(table))));
  }

  private String wayOut(String table) {
    boolean isSpark3 = package$.MODULE$.SPARK_VERSION().startsWith("3.");
    return switch (this) {
      case DELTA ->
          command(
              table,
              isSpark3 ? "io.delta:delta-spark_2.12:3.3.2" : "io.delta:delta-spark_4.1_2.13:4.1.0",
              isSpark3);
      case ICEBERG ->
          command(
              table,
              "org.apache.iceberg:iceberg-spark-runtime-"
                  + (isSpark3 ? "3.5_2.12:1.12.0" : "4.1_2.13:1.11.0"),
              isSpark3);
      case HUDI ->
          ("Name %s as the input, with --format hudi and Hudi's Spark bundle in --jars, and choose"
                  + " rows with --where.")
              .formatted(table);
      case STREAMING_SINK -> "Name %s as the input, and choose rows with --where.".formatted(table);
      case HIVE_ACID -> "Read it through Hive with --format jdbc, or export it from Hive first.";
    };
  }

  private String command(String table, String coordinates, boolean isSpark3) {
    return ("Read it through its own source, and choose rows with --where. On Spark %s:"
            + " spark-submit --packages %s %s COMMAND %s --format %s (or --left-format, --right-format)."
            + " The Python package's overlap command takes --packages too.")
        .formatted(
            isSpark3 ? "3.5" : "4.1",
            coordinates,
            isSpark3 ? "overlap-spark3.jar" : "overlap.jar",
            table,
            source);
  }
}

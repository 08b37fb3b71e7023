package io.overlap.input.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.files.FilePiece;
import io.overlap.input.files.Splits;
import io.overlap.input.records.Origin;
import io.overlap.input.records.SparkErrors;
import io.overlap.model.Input;
import io.overlap.model.internal.Formats;
import io.overlap.spark.Run;
import io.overlap.spark.rows.ListedFiles;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Finds the schema of each file that Spark is to read. */
final class Footers {

  private Footers() {}

  /** Files that have one schema. */
  record Alike(StructType schema, List<FileStatus> files) {}

  /** Tasks sort the files by a digest of their schemas, and the driver reads one of each kind. */
  static List<Alike> read(Origin origin, Map<String, String> options) {
    List<FileStatus> files = origin.dataFiles();
    String format = origin.format();
    SparkSession spark = origin.run().session();
    if (!Set.of(Formats.PARQUET, Formats.ORC, Formats.AVRO).contains(format)
        || options.containsKey("avroSchema")) {
      return List.of(new Alike(ListedFiles.inferSchema(spark, format, options, files), files));
    }
    var reader = new FooterReader(origin, options);
    boolean takesFirst = files.size() == 1 || "false".equalsIgnoreCase(options.get("mergeSchema"));
    List<String> digests =
        takesFirst ? Collections.nCopies(files.size(), "") : digests(origin.run(), reader, files);
    Map<String, List<FileStatus>> kinds = new LinkedHashMap<>();
    for (int i = 0; i < files.size(); i++) {
      kinds.computeIfAbsent(digests.get(i), unseen -> new ArrayList<>()).add(files.get(i));
    }
    return kinds.values().stream()
        .map(alike -> new Alike(schemaOf(origin, options, reader, alike.get(0)), alike))
        .toList();
  }

  private static List<String> digests(Run run, FooterReader reader, List<FileStatus> files) {
    return run.step(
        "Reading the files' schemas",
        () -> Splits.wholeFiles(run, files).map(reader::digest).collect());
  }

  private static StructType schemaOf(
      Origin origin, Map<String, String> options, FooterReader reader, FileStatus file) {
    SparkSession spark = origin.run().session();
    return switch (origin.format()) {
      case Formats.PARQUET ->
          new ParquetSchemas(spark, options).of(reader.read(file, FooterReader::parquet), reader.read(file, StoredFooter::problems));
      case Formats.ORC -> reader.read(file, OrcSchemas::read).toSpark();
      default -> ListedFiles.inferSchema(spark, origin.format(), options, List.of(file));
    };
  }

  private interface Opener<T> {
    T open(FileStatus file, Configuration settings) throws IOException;
  }

  private static final class FooterReader implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Storage storage;
    private final Input input;
    private final String format;
    private final HashMap<String, String> options;
    private transient @Nullable Configuration settings;

    FooterReader(Origin origin, Map<String, String> options) {
      storage = origin.run().storage();
      input = origin.input();
      format = origin.format();
      this.options = new HashMap<>(options);
    }

    String digest(FilePiece piece) {
      String schema =
          switch (format) {
            case Formats.PARQUET ->
                read(piece.status(), FooterReader::describeParquet);
            case Formats.ORC -> read(piece.status(), OrcSchemas::read).describe();
            default -> read(piece.status(), FooterReader::avro);
          };
      return UUID.nameUUIDFromBytes(schema.getBytes(UTF_8)).toString();
    }

    <T> T read(FileStatus file, Opener<T> opener) {
      if (settings == null) {
        settings = storage.configurationFor(file.getPath());
        options.forEach(settings::set);
      }
      Configuration own = settings;
      return SparkErrors.opening(
          input,
          "Cannot read %s as %s".formatted(Storage.display(file.getPath()), format),
          "Restore any damaged file, or name the right format with --format.",
          () -> opener.open(file, own));
    }

    // The Parquet library throws a NullPointerException for a logical type that it does not know.
    static FileMetaData parquet(FileStatus file, Configuration settings) throws IOException {
      try {
        return footer(file, settings);
      } catch (NullPointerException unknownType) {
        var changed = new Configuration(settings);
        KnownTypesFileSystem.settingsFor(file.getPath(), settings).forEach(changed::set);
        return footer(file, changed);
      }
    }

    static String describeParquet(FileStatus file, Configuration settings) throws IOException {
      try {
        return ParquetSchemas.describe(footer(file, settings));
      } catch (NullPointerException unknownType) {
        return ParquetSchemas.describe(parquet(file, settings))
            + StoredFooter.problems(file, settings).keySet();
      }
    }

    private static FileMetaData footer(FileStatus file, Configuration settings) throws IOException {
      var options =
          HadoopReadOptions.builder(settings, file.getPath())
              .withMetadataFilter(ParquetMetadataConverter.SKIP_ROW_GROUPS)
              .build();
      try (var reader =
          ParquetFileReader.open(HadoopInputFile.fromStatus(file, settings), options)) {
        return reader.getFileMetaData();
      }
    }

    static String avro(FileStatus file, Configuration settings) throws IOException {
      try (InputStream in = file.getPath().getFileSystem(settings).open(file.getPath());
          var records = new DataFileStream<>(in, new GenericDatumReader<>())) {
        return records.getSchema().toString();
      }
    }
  }
}

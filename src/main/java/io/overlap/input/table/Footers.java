package io.overlap.input.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.parquet.format.converter.ParquetMetadataConverter.NO_FILTER;
import static org.apache.parquet.format.converter.ParquetMetadataConverter.SKIP_ROW_GROUPS;

import io.overlap.input.files.Splits;
import io.overlap.input.parquet.PagedFiles;
import io.overlap.input.parquet.RowGroups;
import io.overlap.input.parquet.StoredType;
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
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData.EncryptionType;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Finds the schema of each file that Spark is to read. */
final class Footers {
  // The driver keeps the offsets of so many row groups in all, or of a few for each file.
  private static final int MOST_ROW_GROUPS = 1 << 21;
  private static final int LEAST_STARTS = 8;

  private static final int FILES_NOT_WORTH_A_JOB = 8;

  private Footers() {}

  /** Files that have one schema. */
  record Alike(StructType schema, List<FileStatus> files) {}

  /** The kinds of an input's files, and their row groups if pages may be read. */
  record Found(List<Alike> kinds, Optional<PagedFiles> pages) {}

  /** Tasks sort many files by a digest of their schemas, and the driver reads one of each kind. */
  static Found read(Origin origin, Map<String, String> options) {
    List<FileStatus> files = origin.dataFiles();
    String format = origin.format();
    SparkSession spark = origin.run().session();
    if (!Set.of(Formats.PARQUET, Formats.ORC, Formats.AVRO).contains(format)
        || options.containsKey("avroSchema")) {
      var all = new Alike(ListedFiles.inferSchema(spark, format, options, files), files);
      return new Found(List.of(all), Optional.empty());
    }
    var reader = new FooterReader(origin, options);
    List<Summary> summaries =
        "false".equalsIgnoreCase(options.get("mergeSchema"))
            ? Collections.nCopies(files.size(), new Summary("", null))
            : summaries(origin.run(), reader, files);
    Map<String, List<FileStatus>> kinds = new LinkedHashMap<>();
    Map<Path, RowGroups> rowGroups = new HashMap<>();
    for (int i = 0; i < files.size(); i++) {
      Summary summary = summaries.get(i);
      kinds.computeIfAbsent(summary.digest, unseen -> new ArrayList<>()).add(files.get(i));
      if (summary.rowGroups != null) {
        rowGroups.put(files.get(i).getPath(), summary.rowGroups);
      }
    }
    return new Found(
        kinds.values().stream()
            .map(alike -> new Alike(schemaOf(origin, options, reader, alike.get(0)), alike))
            .toList(),
        summaries.stream().allMatch(summary -> summary.rowGroups != null)
            ? Optional.of(new PagedFiles(origin, rowGroups, ofLargest(files, reader)))
            : Optional.empty());
  }

  private static ParquetMetadata ofLargest(List<FileStatus> files, FooterReader reader) {
    return reader.read(
        Collections.max(files, Comparator.comparing(FileStatus::getLen)),
        (file, settings) -> RowGroups.footer(file, settings, NO_FILTER));
  }

  private static List<Summary> summaries(Run run, FooterReader reader, List<FileStatus> files) {
    return files.size() <= FILES_NOT_WORTH_A_JOB
        ? files.stream().map(reader::summary).toList()
        : run.step(
            "Reading the files' schemas",
            () -> Splits.wholeFiles(run, files).map(one -> reader.summary(one.status())).collect());
  }

  /** What a task sends the driver of one file. */
  private static final class Summary implements Serializable {
    private static final long serialVersionUID = 1L;

    final String digest;
    final @Nullable RowGroups rowGroups;

    Summary(String schema, @Nullable RowGroups rowGroups) {
      digest = UUID.nameUUIDFromBytes(schema.getBytes(UTF_8)).toString();
      this.rowGroups = rowGroups;
    }
  }

  private static StructType schemaOf(
      Origin origin, Map<String, String> options, FooterReader reader, FileStatus file) {
    SparkSession spark = origin.run().session();
    return switch (origin.format()) {
      case Formats.PARQUET ->
          new ParquetSchemas(spark, options)
              .of(
                  reader.read(file, FooterReader::parquet),
                  reader.read(file, StoredFooter::problems));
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
    // Zero if no row groups are wanted.
    private final int mostStarts;
    private final HashMap<List<StoredType>, List<StoredType>> seenTypes = new HashMap<>();
    private transient @Nullable Configuration settings;

    FooterReader(Origin origin, Map<String, String> options) {
      storage = origin.run().storage();
      input = origin.input();
      format = origin.format();
      this.options = new HashMap<>(options);
      mostStarts =
          PagedFiles.maySuit(origin)
              ? Math.max(LEAST_STARTS, MOST_ROW_GROUPS / origin.dataFiles().size())
              : 0;
    }

    Summary summary(FileStatus file) {
      return switch (format) {
        case Formats.PARQUET -> read(file, this::summarizeParquet);
        case Formats.ORC -> new Summary(read(file, OrcSchemas::read).describe(), null);
        default -> new Summary(read(file, FooterReader::avro), null);
      };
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

    private Summary summarizeParquet(FileStatus file, Configuration own) throws IOException {
      try {
        ParquetMetadata all = RowGroups.footer(file, own, NO_FILTER);
        boolean isPlain = all.getFileMetaData().getEncryptionType() == EncryptionType.UNENCRYPTED;
        if (isPlain && all.getBlocks().stream().anyMatch(group -> isMiscounted(group, all))) {
          throw new IOException("a row group and its columns differ in their number of rows");
        }
        return new Summary(
            ParquetSchemas.describe(all.getFileMetaData()),
            mostStarts > 0 && isPlain ? new RowGroups(all, mostStarts, seenTypes) : null);
      } catch (NullPointerException unknownType) {
        return new Summary(
            ParquetSchemas.describe(parquet(file, own)) + StoredFooter.problems(file, own).keySet(),
            null);
      }
    }

    // A flat column has a value for each row. Spark's reader would trust the row group's count.
    private static boolean isMiscounted(BlockMetaData group, ParquetMetadata footer) {
      MessageType schema = footer.getFileMetaData().getSchema();
      List<Long> counts =
          group.getColumns().stream()
              .filter(chunk -> schema.getMaxRepetitionLevel(chunk.getPath().toArray()) == 0)
              .map(ColumnChunkMetaData::getValueCount)
              .toList();
      return group.getRowCount() < 0 || !(counts.isEmpty() || counts.contains(group.getRowCount()));
    }

    private static FileMetaData footer(FileStatus file, Configuration settings) throws IOException {
      return RowGroups.footer(file, settings, SKIP_ROW_GROUPS).getFileMetaData();
    }

    static String avro(FileStatus file, Configuration settings) throws IOException {
      try (InputStream in = file.getPath().getFileSystem(settings).open(file.getPath());
          var records = new DataFileStream<>(in, new GenericDatumReader<>())) {
        return records.getSchema().toString();
      }
    }
  }
}

package io.overlap.input.table;

import io.overlap.model.UsageException;
import io.overlap.spark.rows.OrcTimestamps;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.RecordReaderImpl;
import org.apache.spark.sql.execution.datasources.orc.OrcUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * An ORC file's schema.
 *
 * @param writerZone the zone of the JVM that wrote it, if it has timestamps and rows
 */
record OrcSchemas(TypeDescription type, String writerZone) {
  private static final String SPARK_TYPE = "spark.sql.catalyst.type";

  static OrcSchemas read(FileStatus file, Configuration settings) throws IOException {
    try (Reader reader =
        OrcFile.createReader(
            file.getPath(), OrcFile.readerOptions(settings).maxLength(file.getLen()))) {
      TypeDescription type = reader.getSchema();
      if (type.getCategory() != TypeDescription.Category.STRUCT) {
        throw new UsageException(
            "%s holds bare values of the ORC type %s, and no rows. Write it again as a struct of named columns."
                .formatted(Storage.display(file.getPath()), type.getCategory().getName()));
      }
      String zone = "";
      if (!reader.getStripes().isEmpty() && primitives(type).anyMatch(OrcSchemas::isTimestamp)) {
        try (var rows = (RecordReaderImpl) reader.rows(reader.options().range(0, 0))) {
          zone = rows.readStripeFooter(reader.getStripes().get(0)).getWriterTimezone();
        }
      }
      return new OrcSchemas(type, zone.isEmpty() ? "UTC" : zone);
    }
  }

  /** All that {@link #toSpark} depends on. */
  String describe() {
    return type
        + writerZone
        + primitives(type).map(one -> one.getAttributeValue(SPARK_TYPE)).toList();
  }

  StructType toSpark() {
    return new StructType(
        IntStream.range(0, type.getChildren().size())
            .mapToObj(i -> field(type.getFieldNames().get(i), type.getChildren().get(i)))
            .toArray(StructField[]::new));
  }

  private StructField field(String name, TypeDescription column) {
    StructField field;
    try {
      field =
          OrcUtils.toCatalystSchema(TypeDescription.createStruct().addField(name, column.clone()))
              .fields()[0];
    } catch (Exception unsupported) {
      String problem = "has the ORC type %s, which Spark cannot read".formatted(column);
      // ORC pairs the columns of such a file by position, so it cannot give only some of them.
      if (type.getFieldNames().stream().allMatch(one -> one.matches("_col[0-9]+"))) {
        throw new IllegalArgumentException(
            "its columns have no names of their own, and %s %s".formatted(name, problem));
      }
      return new StructField(name, DataTypes.BinaryType, true, FieldMarks.unreadable(problem));
    }
    return FieldMarks.applied(field, primitives(column).map(this::mark).iterator());
  }

  /** Spark stores an instant as the time in its own zone. Other writers store a time with none. */
  private Metadata mark(TypeDescription primitive) {
    if (!isTimestamp(primitive)) {
      return FieldMarks.NONE;
    }
    return OrcTimestamps.metadata(
        writerZone, primitive.getAttributeValue(SPARK_TYPE) == null ? "UTC" : writerZone);
  }

  private static boolean isTimestamp(TypeDescription type) {
    return type.getCategory() == TypeDescription.Category.TIMESTAMP;
  }

  private static Stream<TypeDescription> primitives(TypeDescription type) {
    return type.getCategory().isPrimitive()
        ? Stream.of(type)
        : type.getChildren().stream().flatMap(OrcSchemas::primitives);
  }
}

package io.overlap.input.table;

import io.overlap.spark.rows.OrcTimestamps;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.RecordReaderImpl;
import org.apache.spark.sql.execution.datasources.orc.OrcUtils;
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
    Iterator<Metadata> marks = primitives(type).map(this::mark).iterator();
    return new StructType(
        Stream.of(OrcUtils.toCatalystSchema(type).fields())
            .map(field -> FieldMarks.applied(field, marks))
            .toArray(StructField[]::new));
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

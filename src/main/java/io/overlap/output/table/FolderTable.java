package io.overlap.output.table;

import io.overlap.spark.rows.TablePlaces;
import io.overlap.spark.storage.Storage;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.types.StructType;

/** A table that a data source such as Delta keeps in a folder, with no catalog. */
public record FolderTable(String source, Path folder, Optional<StructType> columns)
    implements OutputTable {
  @Override
  public String name() {
    return Storage.display(folder);
  }

  @Override
  public TablePlaces places() {
    return TablePlaces.NONE;
  }

  @Override
  public void create(Dataset<Row> rows, List<String> partitionColumns) {
    var writer = rows.write().format(source);
    (partitionColumns.isEmpty()
            ? writer
            : writer.partitionBy(partitionColumns.toArray(String[]::new)))
        .save(folder.toString());
  }

  @Override
  public void replaceRows(Dataset<Row> rows) {
    rows.write()
        .format(source)
        .mode(SaveMode.Overwrite)
        .option(OVERWRITE_MODE, "static")
        .save(folder.toString());
  }
}

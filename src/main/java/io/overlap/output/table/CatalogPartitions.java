package io.overlap.output.table;

import io.overlap.model.UsageException;
import io.overlap.spark.Run;
import io.overlap.spark.rows.Seqs;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
import scala.Option;

/**
 * The partitions that a catalog lists for a table whose folder is replaced. New ones are added
 * before the swap and old ones dropped after it, so the list never hides any of the folder's rows.
 */
final class CatalogPartitions {
  // A metastore may time out on more in one call.
  private static final int PER_CALL = 100;

  private final SessionCatalog catalog;
  private final CatalogTable table;
  private final Path folder;
  private final boolean areListed;
  private final Map<String, CatalogTablePartition> old = new HashMap<>();

  private CatalogPartitions(Run run, String name, CatalogTable table) {
    catalog = run.session().sessionState().catalog();
    this.table = table;
    folder = FileTable.folderAt(run, table.location());
    areListed = table.partitionColumnNames().nonEmpty() && table.tracksPartitionsInCatalog();
    if (!areListed) {
      return;
    }
    for (var partition : Seqs.toJava(catalog.listPartitions(table.identifier(), Option.empty()))) {
      String path = PartitioningUtils.getPathFragment(partition.spec(), table.partitionSchema());
      Path location = FileTable.folderAt(run, partition.location());
      if (!location.equals(Storage.child(folder, path)) || hasOwnFormat(partition)) {
        throw new UsageException(
            ("%s has the partition %s with a location or format of its own, so its rows cannot be"
                    + " replaced in one step. Drop that partition, or write to another table.")
                .formatted(name, path));
      }
      old.put(path, partition);
    }
  }

  /** Lists them, and refuses one that the folder's new files would not replace. */
  static CatalogPartitions list(Run run, String name, CatalogTable table) throws IOException {
    var listed = new CatalogPartitions(run, name, table);
    listed.checkNoOtherFolders(run, name);
    return listed;
  }

  /**
   * Refuses a folder that is named like a partition but is not in the catalog. The table never
   * reads its files, and replacing the table would delete them.
   */
  private void checkNoOtherFolders(Run run, String name) throws IOException {
    FileSystem fileSystem = run.storage().fileSystem(folder);
    int depth = table.partitionColumnNames().size();
    if ((depth > 0 && !areListed)
        || !fileSystem.exists(folder)
        || fileSystem.exists(new Path(folder, FileTable.NOT_IN_CATALOG))) {
      return;
    }
    for (String path : CatalogEntries.partitionFolders(run, Math.max(1, depth), folder)) {
      if (!old.containsKey(path) && fileSystem.listStatus(Storage.child(folder, path)).length > 0) {
        throw new UsageException(
            "%s has no partition %s, and the files in that folder would be lost. Move them, or add them to the table with MSCK REPAIR TABLE."
                .formatted(name, path));
      }
    }
  }

  /** Adds those of {@code paths} that the catalog lacks. */
  void add(List<String> paths) {
    inBatches(
        entries(paths.stream().filter(path -> !old.containsKey(path)).toList()),
        batch -> catalog.createPartitions(table.identifier(), Seqs.toScala(batch), true));
  }

  /**
   * Drops every partition that is not in {@code paths}, and clears the statistics of those that
   * stay.
   */
  void retain(List<String> paths) {
    Set<String> kept = Set.copyOf(paths);
    inBatches(
        old.entrySet().stream()
            .filter(each -> !kept.contains(each.getKey()))
            .map(each -> each.getValue().spec())
            .toList(),
        batch ->
            catalog.dropPartitions(table.identifier(), Seqs.toScala(batch), true, false, true));
    inBatches(
        entries(paths.stream().filter(old::containsKey).toList()),
        batch -> catalog.alterPartitions(table.identifier(), Seqs.toScala(batch)));
  }

  private boolean hasOwnFormat(CatalogTablePartition partition) {
    return DDLUtils.isHiveTable(table)
        && !(partition.storage().serde().equals(table.storage().serde())
            && partition.storage().inputFormat().equals(table.storage().inputFormat()));
  }

  private List<CatalogTablePartition> entries(List<String> paths) {
    return areListed ? CatalogEntries.partitions(table, paths, folder) : List.of();
  }

  private static <T> void inBatches(List<T> all, Consumer<List<T>> call) {
    for (int from = 0; from < all.size(); from += PER_CALL) {
      call.accept(all.subList(from, Math.min(all.size(), from + PER_CALL)));
    }
  }
}

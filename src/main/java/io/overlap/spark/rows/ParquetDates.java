package io.overlap.spark.rows;

import io.overlap.spark.LazySession;
import java.io.Serializable;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;

/**
 * Has Spark's own functions bring early dates from their writer's calendar to today's.
 *
 * @param mode the session's setting for a file that does not name its calendar
 */
public record ParquetDates(String mode) implements Serializable {
  /** The days from 1970 to 15 October 1582, before which the calendars differ. */
  private static final int FIRST_GREGORIAN_DAY = -141_427;

  public static ParquetDates of(SparkSession session) {
    return new ParquetDates(
        LazySession.sqlSettingsOf(session)
            .getConfString("spark.sql.parquet.datetimeRebaseModeInRead"));
  }

  /**
   * Changes the first {@code count} of a file's {@code days}. Spark may refuse one that is in
   * doubt.
   */
  public void rebase(long[] days, int count, FileMetaData file) {
    for (int i = 0; i < count; i++) {
      if (days[i] < FIRST_GREGORIAN_DAY) {
        var calendar = DataSourceUtils.datetimeRebaseSpec(file.getKeyValueMetaData()::get, mode);
        var rebase = DataSourceUtils.createDateRebaseFuncInRead(calendar.mode(), "Parquet");
        days[i] = (Integer) rebase.apply((int) days[i]);
      }
    }
  }
}

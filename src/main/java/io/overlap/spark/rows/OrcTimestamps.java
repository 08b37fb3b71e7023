package io.overlap.spark.rows;

import static org.apache.spark.sql.functions.udf;

import io.overlap.model.UsageException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Makes ORC's timestamps independent of the machine's time zone. ORC stores a wall-clock time, and
 * Spark reads it as a time in the zone of the JVM that runs the task.
 */
public final class OrcTimestamps {
  private static final String WRITER_ZONE = "overlap.writerZone";
  private static final String ZONE = "overlap.zone";

  private OrcTimestamps() {}

  /**
   * The metadata of a field of timestamps.
   *
   * @param writerZone the zone of the JVM that wrote the file, as the file records it
   * @param zone the zone in which the wall-clock times are meant
   */
  public static Metadata metadata(String writerZone, String zone) {
    return new MetadataBuilder().putString(WRITER_ZONE, writerZone).putString(ZONE, zone).build();
  }

  public static boolean isMarked(Metadata field) {
    return field.contains(ZONE);
  }

  /** Whether the field, or one inside it, came from ORC with times that are meant in UTC. */
  public static boolean holdsUtc(StructField field) {
    return (isMarked(field.metadata())
            && rules(field.metadata().getString(ZONE)).equals(ZoneOffset.UTC.getRules()))
        || (NestedTypes.of(field.dataType()) instanceof StructType inner
            && Stream.of(inner.fields()).anyMatch(OrcTimestamps::holdsUtc));
  }

  /** The instants that the file means, from the timestamps that Spark reads. */
  public static Column decode(Column value, Metadata field) {
    var correction = new Correction(field.getString(WRITER_ZONE), field.getString(ZONE));
    return functions.call_function(
        "timestamp_micros",
        udf(correction, DataTypes.LongType).apply(functions.call_function("unix_micros", value)));
  }

  private static ZoneRules rules(String zone) {
    return TimeZone.getTimeZone(zone).toZoneId().normalized().getRules();
  }

  private static final class Correction implements UDF1<@Nullable Long, @Nullable Long> {
    private static final long serialVersionUID = 1L;

    private final String writerZone;
    private final ZoneRules writer;
    private final ZoneRules meant;
    private transient @Nullable ZoneRules machine;
    private transient boolean isUnchanged;
    private transient boolean wasConverted;

    Correction(String writerZone, String zone) {
      this.writerZone = writerZone;
      writer = rules(writerZone);
      meant = rules(zone);
    }

    @Override
    public @Nullable Long call(@Nullable Long micros) {
      if (machine == null) {
        machine = ZoneId.systemDefault().normalized().getRules();
        isUnchanged = machine.equals(meant) && (meant.isFixedOffset() || machine.equals(writer));
        wasConverted = !machine.equals(writer);
      }
      if (micros == null || isUnchanged) {
        return micros;
      }
      Instant read = DateTimeUtils.microsToInstant(micros);
      LocalDateTime wallClock = LocalDateTime.ofInstant(read, machine.getOffset(read));
      List<ZoneOffset> offsets = meant.getValidOffsets(wallClock);
      if (offsets.size() != 1 || (wasConverted && isBesideGap(machine, read))) {
        throw new UsageException(
            ("An ORC timestamp lies in an hour in which clocks were changed, and Spark cannot read it exactly"
                    + " in the zone %s. Run with TZ=%s, on a cluster in the executors' environment.")
                .formatted(ZoneId.systemDefault(), writerZone));
      }
      return DateTimeUtils.instantToMicros(wallClock.toInstant(offsets.get(0)));
    }

    /** A wall-clock time that the machine's zone skips is read as one just before or after it. */
    private static boolean isBesideGap(ZoneRules zone, Instant read) {
      ZoneOffsetTransition change = zone.nextTransition(read.minus(Duration.ofDays(1)));
      return change != null
          && change.isGap()
          && Duration.between(change.getInstant(), read).abs().compareTo(change.getDuration()) <= 0;
    }
  }
}

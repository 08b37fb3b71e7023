package io.overlap.output.format;

import org.apache.spark.api.java.JavaRDD;

/**
 * A result in a format whose chunks can be concatenated.
 *
 * @param chunks the records
 * @param header what each file, or the stream, starts with
 * @param suffix the suffix of a part file
 * @param hasFolders whether the chunks name folders; within a partition, each folder's are together
 */
// No two of these are compared.
@SuppressWarnings("ArrayRecordComponent")
public record EncodedResult(
    JavaRDD<Chunk> chunks, byte[] header, String suffix, boolean hasFolders) {
  public EncodedResult(JavaRDD<Chunk> chunks, byte[] header, String suffix) {
    this(chunks, header, suffix, false);
  }
}

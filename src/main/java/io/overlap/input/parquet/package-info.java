/**
 * Internal. Reads flat columns from Parquet's pages, without Spark SQL. It only accepts: whatever
 * {@link io.overlap.input.parquet.PagedFiles} does not take is left to Spark's reader.
 */
@NullMarked
package io.overlap.input.parquet;

import org.jspecify.annotations.NullMarked;

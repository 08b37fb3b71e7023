/**
 * Supported API: filters and bitmaps to create, update, save, load and query, with neither Spark
 * nor Hadoop.
 *
 * <p>{@link io.overlap.store.BloomFilter} and {@link io.overlap.store.IntegerSet} are held in
 * memory. {@link io.overlap.store.BloomFilterFile} and {@link io.overlap.store.IntegerSetFile}
 * query a saved one without loading it.
 */
@NullMarked
package io.overlap.store;

import org.jspecify.annotations.NullMarked;

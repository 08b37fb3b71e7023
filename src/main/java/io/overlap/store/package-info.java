/** Filters and bitmaps to create, update, save, load and query, with neither Spark nor Hadoop. */
@NullMarked
package io.overlap.store;

import org.jspecify.annotations.NullMarked;

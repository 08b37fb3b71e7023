/**
 * Internal. Tables that Spark writes and commits itself: in a catalog, or in a folder with a log.
 */
@NullMarked
package io.overlap.output.table;

import org.jspecify.annotations.NullMarked;

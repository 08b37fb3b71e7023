/**
 * Supported API: options, reports and errors. Nothing here starts Spark.
 *
 * <p>Options are immutable, and a value that is out of range throws {@link
 * io.overlap.model.UsageException} at once. Of the records, programs construct only {@link
 * io.overlap.model.KeyForm}: the others gain components in later releases.
 */
@NullMarked
package io.overlap.model;

import org.jspecify.annotations.NullMarked;

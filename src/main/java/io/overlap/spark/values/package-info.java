/**
 * Internal. Single values: how they are spelled as text, how text is read as one, and which types
 * widen.
 */
@NullMarked
package io.overlap.spark.values;

import org.jspecify.annotations.NullMarked;

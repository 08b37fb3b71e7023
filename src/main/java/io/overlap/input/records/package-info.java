/**
 * Internal. The interface that each format implements, {@code RecordSource}, and the way from its
 * rows to keys.
 */
@NullMarked
package io.overlap.input.records;

import org.jspecify.annotations.NullMarked;

/** Internal. From batches of keys to storage or a stream. */
@NullMarked
package io.overlap.output;

import org.jspecify.annotations.NullMarked;

/** Internal. Writes results to storage or a stream. */
@NullMarked
package io.overlap.output;

import org.jspecify.annotations.NullMarked;

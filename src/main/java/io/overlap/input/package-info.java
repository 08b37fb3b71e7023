/** Internal. From paths to batches of keys. */
@NullMarked
package io.overlap.input;

import org.jspecify.annotations.NullMarked;

/** Internal. Packing integers by range, and their states in bit arrays. No Spark. */
@NullMarked
package io.overlap.kernel.integers;

import org.jspecify.annotations.NullMarked;

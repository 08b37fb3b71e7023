/** Internal. Hashing, key sets and bit arithmetic, with no Spark. */
@NullMarked
package io.overlap.kernel;

import org.jspecify.annotations.NullMarked;

/** Internal. Batches and blocks of keys, their hashes, and the set that holds them. No Spark. */
@NullMarked
package io.overlap.kernel.keys;

import org.jspecify.annotations.NullMarked;

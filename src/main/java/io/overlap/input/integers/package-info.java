/** Internal. Files of raw integers, and saved Roaring sets. */
@NullMarked
package io.overlap.input.integers;

import org.jspecify.annotations.NullMarked;

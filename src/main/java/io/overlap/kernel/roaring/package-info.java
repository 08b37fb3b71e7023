/** Internal. The portable Roaring file formats. No Spark. */
@NullMarked
package io.overlap.kernel.roaring;

import org.jspecify.annotations.NullMarked;

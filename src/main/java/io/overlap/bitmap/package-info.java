/** Internal. The exact method for integers: route values by range, then settle them as bits. */
@NullMarked
package io.overlap.bitmap;

import org.jspecify.annotations.NullMarked;

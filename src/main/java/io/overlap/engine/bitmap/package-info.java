/**
 * Internal. The exact method for integers: shuffle values by range, and reduce them in bit arrays.
 */
@NullMarked
package io.overlap.engine.bitmap;

import org.jspecify.annotations.NullMarked;

/** Internal. The layouts and sizing of Bloom filters. No Spark. */
@NullMarked
package io.overlap.kernel.filter;

import org.jspecify.annotations.NullMarked;

/** Internal. The exact method: hash-partition keys into buckets, then settle each in memory. */
@NullMarked
package io.overlap.buckets;

import org.jspecify.annotations.NullMarked;

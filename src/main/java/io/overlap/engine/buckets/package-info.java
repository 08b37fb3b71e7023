/** Internal. The exact method: shuffle keys to buckets by hash, and reduce each in a hash set. */
@NullMarked
package io.overlap.engine.buckets;

import org.jspecify.annotations.NullMarked;

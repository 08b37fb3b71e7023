/** Internal. Bloom filters that spare an exact operation the shuffle of keys that cannot match. */
@NullMarked
package io.overlap.engine.prefilter;

import org.jspecify.annotations.NullMarked;

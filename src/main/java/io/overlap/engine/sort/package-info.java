/** Internal. Putting a result in the order of its keys. */
@NullMarked
package io.overlap.engine.sort;

import org.jspecify.annotations.NullMarked;

/** Internal. JSON Lines. */
@NullMarked
package io.overlap.input.json;

import org.jspecify.annotations.NullMarked;

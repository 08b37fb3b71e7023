/** Internal. Choosing whole rows by their keys, without shuffling a row. */
@NullMarked
package io.overlap.engine.rows;

import org.jspecify.annotations.NullMarked;

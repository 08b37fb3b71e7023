/** Internal. Seeded datasets whose set answers are known by construction. */
@NullMarked
package io.overlap.generator;

import org.jspecify.annotations.NullMarked;

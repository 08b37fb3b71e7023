/** Internal. Which files an input stands for, and how they are cut into splits. */
@NullMarked
package io.overlap.input.files;

import org.jspecify.annotations.NullMarked;

/** Options, reports and errors. */
@NullMarked
package io.overlap.model;

import org.jspecify.annotations.NullMarked;

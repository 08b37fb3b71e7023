/** Internal. Reports and progress, for people and for schedulers. */
@NullMarked
package io.overlap.report;

import org.jspecify.annotations.NullMarked;

/** Internal. The one pipeline: plan, read, filter, settle, guard, publish. */
@NullMarked
package io.overlap.job;

import org.jspecify.annotations.NullMarked;

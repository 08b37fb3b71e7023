/** Times Overlap beside its peers, as whole processes, and checks every answer. */
@NullMarked
package io.overlap.bench;

import org.jspecify.annotations.NullMarked;

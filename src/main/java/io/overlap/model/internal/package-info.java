/** Internal. What every layer shares: key schemas, names of formats, and text for messages. */
@NullMarked
package io.overlap.model.internal;

import org.jspecify.annotations.NullMarked;

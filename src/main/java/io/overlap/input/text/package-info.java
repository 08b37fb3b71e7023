/** Internal. Lines of text, and the decoding that CSV and JSON Lines share with them. */
@NullMarked
package io.overlap.input.text;

import org.jspecify.annotations.NullMarked;

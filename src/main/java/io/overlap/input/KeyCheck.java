package io.overlap.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.UsageException;
import java.io.Serializable;
import java.math.BigInteger;

/** Stops a job at a key that shows another input to have two readings with different answers. */
@FunctionalInterface
public interface KeyCheck extends Serializable {
  /** Runs in a task, on each batch of an input's keys. */
  void check(KeyBatch keys);

  /**
   * Refuses a key from 2^63 to 2^64 - 1 in the input {@code other}. The saved set {@code set} may
   * hold such a value, but reads it as negative, so the two would not match.
   */
  static KeyCheck notUnsigned(String set, String other) {
    return keys -> {
      for (int i = 0; i < keys.size(); i++) {
        if ((keys.length(i) == 19 || keys.length(i) == 20)
            && isUnsigned(new String(keys.copyOf(i), ISO_8859_1))) {
          throw new UsageException(
              ("%s holds an integer of 2^63 or more, and the values of %s in that range are read as negative."
                      + " If they are unsigned, give that input the --left-key-expr or --right-key-expr"
                      + " 'pmod(cast(key as decimal(20,0)), 18446744073709551616)'. If they are signed, give it the expression 'key'.")
                  .formatted(other, set));
        }
      }
    };
  }

  private static boolean isUnsigned(String key) {
    return key.chars().allMatch(digit -> digit >= '0' && digit <= '9')
        && new BigInteger(key).bitLength() == Long.SIZE;
  }
}

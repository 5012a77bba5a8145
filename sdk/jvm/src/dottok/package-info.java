/** A small, fast and exact tokenizer. Start at {@link dottok.Tokenizer}. */
package dottok;

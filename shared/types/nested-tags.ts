// A nested value is one byte string, and byte order is its SQL order. Each item begins with a tag
// that says how far it runs, so an item is found, and a nested one cut out, without its type.

/** Closes a list, struct, map or byte string. It is least, so a prefix sorts first. */
export const END = 0x00;
/** In a byte string, END and ESCAPE are written as ESCAPE and then one more than themselves. */
export const ESCAPE = 0x01;
/**
 * Any exact value has the tag ZERO + n, then its n bytes, highest first. A negative one has
 * ZERO - n, then the bytes of its magnitude, inverted.
 */
export const ZERO = 0x20;
/** A double's eight bytes, highest first: all inverted if it is negative, else only the sign. */
export const FLOAT = 0x40;
/** VARCHAR, BLOB or UUID: escaped bytes, then END. */
export const BYTES = 0x41;
/**
 * Items, then END: a list's elements, a struct's fields, a map's keys and values in turn, or an
 * interval's length (in days and microseconds) and then its three parts.
 */
export const OPEN = 0x42;
/** Greatest, so NULL elements sort last. */
export const NULL = 0xff;

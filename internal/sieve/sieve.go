// Package sieve finds the few places in a text that deserve a closer look.
package sieve

// MinLiteral is the length of the shortest literal that is worth looking for.
const MinLiteral = 3

// Package multiplexers holds the whole-program tests of places, doors and previews in each multiplexer,
// and the tests of each adapter against the real program.
package multiplexers

// Package hostile holds the whole-program tests of perch among services that restart or hang,
// files that are not what they should be, text that tries to act, and secrets.
package hostile

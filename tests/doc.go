// Package tests holds the whole-program tests. See docs/testing.md.
package tests

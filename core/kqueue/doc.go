// Package kqueue is the event queue of the macOS kernel, with a wait that can be interrupted.
package kqueue

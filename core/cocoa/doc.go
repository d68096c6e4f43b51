// Package cocoa sends Objective-C messages on macOS, with no cgo.
package cocoa

//go:build !darwin

package macos

// ConsentFor finds no app where there is no macOS.
func ConsentFor(string, bool) Consent { return NotRunning }

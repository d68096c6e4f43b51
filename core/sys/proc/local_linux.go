//go:build !maclike

package proc

// Local is the table that perch works with. Only a build for tests has another than the system's: see maclike_linux.go.
type Local = System

// NewScanner returns a scanner of the system's table.
func NewScanner() *Scanner { return &Scanner{table: System{}, lastPID: lastPID} }

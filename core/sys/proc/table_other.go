//go:build darwin || windows

package proc

// System is this machine's process table.
type System struct{}

// Local is the table that perch works with.
type Local = System

var (
	_ Table      = System{}
	_ childTable = System{}
)

// NewScanner returns a scanner of the system's table.
func NewScanner() *Census { return &Census{table: System{}, pids: listPIDs} }

// List implements Table.
func (System) List() ([]Process, error) { return NewScanner().Scan() }

// Contained implements Table. Containers here run in a virtual machine, whose processes are not in this table.
func (System) Contained(int) bool { return false }

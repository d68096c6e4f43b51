//go:build darwin || windows

package proc

// System is this machine's process table.
type System struct{}

// NewScanner returns a scanner of the system's table.
func NewScanner() *Census { return &Census{table: System{}, pids: listPIDs} }

// List implements Table.
func (System) List() ([]Process, error) { return NewScanner().Scan() }

// Contained implements Table. Containers here run in a virtual machine, whose processes are not in this table.
func (System) Contained(int) bool { return false }

func (s System) children(pid int) (children []Process, known bool) {
	pids, err := childPIDs(pid)
	for _, child := range pids {
		if p, err := s.Get(child); err == nil && p.Parent == pid {
			children = append(children, p)
		}
	}
	return children, err == nil
}

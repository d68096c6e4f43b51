package proc

// Scanner finds new processes without reading the whole table each time.
type Scanner struct {
	table Table
	// lastPID returns the pid that the system handed out last, if it says.
	lastPID func() (int, bool)
	// from and upTo bound the pids that were new at the previous scan.
	from, upTo int
	scans      int
}

const (
	// sweepEvery catches a process that became another program long after it started.
	sweepEvery = 90
	// longestProbe is the run of pids past which a listing is cheaper.
	longestProbe = 2000
)

// Scan returns every process of this user that started since the last call, and some that did not.
func (s *Scanner) Scan() ([]Process, error) {
	last, known := s.lastPID()
	// A pid is tried on two scans, since exec follows fork.
	from := s.from
	wrapped := last < s.upTo
	if s.from, s.upTo = s.upTo, last; wrapped || s.scans == 0 {
		s.from = max(last-longestProbe/10, 0)
	}
	s.scans++
	if !known || wrapped || last-from > longestProbe || s.scans%sweepEvery == 1 {
		return s.table.List()
	}
	var fresh []Process
	for pid := from + 1; pid <= last; pid++ {
		if p, err := s.table.Get(pid); err == nil && p.Mine {
			fresh = append(fresh, p)
		}
	}
	return fresh, nil
}

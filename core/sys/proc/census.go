package proc

// Census finds new processes where the system cheaply lists its pids, but does not say which it handed out last.
type Census struct {
	table Table
	pids  func() ([]int, error)
	// looks counts how often each live pid has been read.
	looks map[int]int
	scans int
}

// Scan returns every process of this user that started since the last call, and some that did not.
func (c *Census) Scan() ([]Process, error) {
	pids, err := c.pids()
	if err != nil {
		return nil, err
	}
	c.scans++
	sweep := c.scans%sweepEvery == 0
	looks := make(map[int]int, len(pids))
	var fresh []Process
	for _, pid := range pids {
		looks[pid] = c.looks[pid] + 1
		// A pid is tried on two scans, since exec follows fork.
		if looks[pid] > 2 && !sweep {
			continue
		}
		if p, err := c.table.Get(pid); err == nil && p.Mine {
			fresh = append(fresh, p)
		}
	}
	c.looks = looks
	return fresh, nil
}

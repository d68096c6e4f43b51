package proc

// Appends is a table that can tell which of the processes that share a log wrote a line. Only Linux's can.
type Appends interface {
	// LastAppend returns where the process's last write to a file that it holds open ended, or zero.
	LastAppend(pid int, path string) int64
}

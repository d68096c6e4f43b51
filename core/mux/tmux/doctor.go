package tmux

import "perch/core/sys/doctor"

// Programs implements doctor.Dependent.
func (*Mux) Programs() []doctor.Program { return []doctor.Program{{Name: "tmux", VersionFlag: "-V"}} }

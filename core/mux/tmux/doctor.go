package tmux

import "perch/core/doctor"

// Programs implements doctor.Dependent.
func (*Mux) Programs() []doctor.Program { return []doctor.Program{{Name: "tmux", VersionFlag: "-V"}} }

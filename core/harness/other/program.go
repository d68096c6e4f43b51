package other

import (
	"perch/core/harness"
	"perch/core/store/config"
)

// Program watches the programs that are shipped as descriptions, and those that the settings describe.
func Program(k harness.Kit) harness.Program {
	return harness.Program{Observer: newObserver(k.Table, func() []config.Program { return k.Settings.Current().Programs })}
}

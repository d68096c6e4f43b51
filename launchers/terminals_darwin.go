package launchers

// systemChoice is empty: no program names the default terminal here.
const systemChoice = ""

func terminals() []terminal { return macTerminals() }

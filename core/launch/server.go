package launch

// ServerEnv is the environment for a multiplexer's server that is started by other means than a launch.
func (l Launcher) ServerEnv() map[string]string { return l.unmarked() }

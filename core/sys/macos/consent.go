package macos

// Consent is the system's answer on whether perch may control an app. The values are its own.
type Consent int32

// Any other value is an error.
const (
	Granted    Consent = 0
	NotRunning Consent = -600
	Denied     Consent = -1743
	Undecided  Consent = -1744
)

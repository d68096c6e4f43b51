package ui

import "os"

// signals returns none: Windows has neither these nor the terminals that views run on.
func signals() (redraws, quits []os.Signal) { return nil, nil }

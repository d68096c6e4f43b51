package main

import (
	"github.com/spf13/cobra"
	"golang.org/x/sys/windows"
)

func init() {
	// Cobra refuses to run when Explorer starts it, as a double click and the login item do.
	cobra.MousetrapHelpText = ""
	// An old console window prints escape sequences until it is asked to obey them.
	var mode uint32
	if windows.GetConsoleMode(windows.Stdout, &mode) == nil {
		_ = windows.SetConsoleMode(windows.Stdout, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
}

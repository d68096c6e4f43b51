package main

import (
	"github.com/spf13/cobra"
	"golang.org/x/sys/windows"
)

func init() {
	// Cobra 1.10 refuses to run when Explorer starts it, as a double click and the login item do.
	cobra.MousetrapHelpText = ""
	// The console window of Windows 10 prints escape sequences until it is asked to obey them.
	var mode uint32
	if windows.GetConsoleMode(windows.Stdout, &mode) == nil {
		_ = windows.SetConsoleMode(windows.Stdout, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
}

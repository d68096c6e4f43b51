package run

import (
	"fmt"
	"path/filepath"
	"strings"
)

// checkBatchArguments guards what npm installs on Windows: a batch file, whose arguments cmd.exe reads as code however they are quoted.
func checkBatchArguments(program string, args []string) error {
	if kind := strings.ToLower(filepath.Ext(program)); kind != ".cmd" && kind != ".bat" {
		return nil
	}
	for _, arg := range args {
		if i := strings.IndexAny(arg, "\"%!^&|<>\r\n"); i >= 0 {
			return fmt.Errorf("%s is a batch file, which cannot safely be given %q; install the program's own .exe", filepath.Base(program), arg[i:i+1])
		}
	}
	return nil
}

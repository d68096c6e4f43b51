//go:build manual

package main

import (
	"log"
	"os"

	"perch/packaging/manual"
)

// With this tag the program is not perch: it writes perch's manual into the folder named, for packaging/build.
func init() {
	if err := manual.Write(os.Args[1], rootCommand()); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

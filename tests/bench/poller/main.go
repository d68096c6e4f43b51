// Command poller is the benchmark's baseline: it runs `claude agents --json --all` every two seconds, and prints the answer when it changes.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os/exec"
	"time"
)

func main() {
	var last string
	for tick := time.Tick(2 * time.Second); ; <-tick {
		listing, err := exec.Command("claude", "agents", "--json", "--all").Output()
		if err != nil {
			log.Fatal(err)
		}
		var line bytes.Buffer
		if err := json.Compact(&line, listing); err != nil {
			log.Fatal(err)
		}
		if line.String() != last {
			last = line.String()
			fmt.Println(last)
		}
	}
}

package remote

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	// Heartbeat is the longest that `watch --heartbeat` stays silent.
	Heartbeat = 10 * time.Second
	// longestLine bounds a snapshot.
	longestLine = 1 << 20
	// burst is how far a machine may run ahead of its rate.
	burst = 2 * time.Second
)

// timing is the patience of a link.
type timing struct {
	// first is how long a list waits for a machine's first word.
	first time.Duration
	// silence is how long a machine may say nothing.
	silence time.Duration
	// The wait before another try doubles from least to most.
	least, most time.Duration
}

// cost is how long a line of that size takes up: ten lines a second, or a megabyte.
func cost(size int) time.Duration {
	return max(100*time.Millisecond, time.Duration(size)*time.Second/longestLine)
}

// Pace is how long a sender rests after a snapshot, so that none queues behind the reader's limit.
func Pace(size int) time.Duration { return cost(size) * 3 / 2 }

// connect passes on the machine's snapshots until the link fails, and says why it did.
func (m machine) connect(ctx context.Context, runner Runner, silence time.Duration, each func(view)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cmd, stderr, err := m.prepare(ctx, runner, "watch", "--json", "--local", "--all", "--heartbeat")
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	// Something that it started may hold the pipe open after its end.
	context.AfterFunc(ctx, func() { _ = out.Close() })
	watchdog := time.AfterFunc(silence, func() { cancel(fmt.Errorf("no word from it for %v; perch keeps trying", silence)) })
	defer watchdog.Stop()
	if err := m.read(ctx, out, func() { watchdog.Reset(silence) }, each); err != nil {
		cancel(err)
	}
	ended := cmd.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return m.explain(ended, string(stderr.kept))
}

// read returns nil at the end of the stream.
func (m machine) read(ctx context.Context, in io.Reader, alive func(), each func(view)) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, longestLine)
	// A last line with no end is a link that dropped midway, and no fault of the sender's.
	lines.Split(func(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) })
	var paidUntil time.Time
	for begun := false; lines.Scan(); {
		if earliest := time.Now().Add(-burst); paidUntil.Before(earliest) {
			paidUntil = earliest
		}
		if paidUntil = paidUntil.Add(cost(len(lines.Bytes()))); !rest(ctx, time.Until(paidUntil)) {
			return nil
		}
		// Until the first snapshot, a shell's start-up files may print anything.
		if data := bytes.TrimSpace(lines.Bytes()); bytes.HasPrefix(data, []byte("{")) || begun && len(data) > 0 {
			v, err := m.parse(data)
			if err != nil {
				return err
			}
			begun = true
			each(v)
		}
		if begun {
			alive()
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("it sent a list of over %d MB", longestLine>>20)
	}
	return nil
}

// rest reports false if ctx has ended.
func rest(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}

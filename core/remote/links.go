package remote

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"perch/core/agent"
	"perch/core/store/config"
)

// asleep is a gap between two ticks that means this machine has slept.
const asleep = 15 * time.Second

// Links keeps a link to each remote. Its methods belong to one goroutine, and none but Wait blocks.
type Links struct {
	runner   Runner
	timing   timing
	changed  chan struct{}
	running  sync.WaitGroup
	links    []*link
	lastTick time.Time
}

type link struct {
	remote config.Remote
	began  time.Time
	stop   context.CancelFunc

	mu    sync.Mutex
	view  view
	heard bool
}

// NewLinks returns links that start nothing until Follow. With no runner, they never do.
func NewLinks(runner Runner) *Links {
	return &Links{
		runner: runner, changed: make(chan struct{}, 1),
		timing: timing{
			first: 3 * time.Second, silence: Heartbeat * 5 / 2, least: time.Second, most: time.Minute,
			leastRefused: 30 * time.Second, mostRefused: 15 * time.Minute,
		},
	}
}

// Changed is ready when List has something new.
func (ls *Links) Changed() <-chan struct{} { return ls.changed }

// Wait returns once every link's command has ended, after the context of Follow has.
func (ls *Links) Wait() { ls.running.Wait() }

// Follow opens and closes links to match the settings. An entry that is unchanged keeps its link.
func (ls *Links) Follow(ctx context.Context, remotes []config.Remote) {
	if ls.runner == nil {
		return
	}
	old := ls.links
	ls.links = nil
	for _, r := range remotes {
		if i := slices.IndexFunc(old, func(l *link) bool { return reflect.DeepEqual(l.remote, r) }); i >= 0 {
			ls.links = append(ls.links, old[i])
			old = slices.Delete(old, i, i+1)
		} else {
			ls.links = append(ls.links, ls.open(ctx, &link{remote: r, began: time.Now()}))
		}
	}
	for _, l := range old {
		l.stop()
	}
}

// Tick is called every few seconds. After a sleep it connects afresh at once, and reports that it did.
func (ls *Links) Tick(ctx context.Context, now time.Time) (woke bool) {
	// Only the wall clock runs during a sleep.
	now = now.Round(0)
	woke = len(ls.links) > 0 && !ls.lastTick.IsZero() && now.Sub(ls.lastTick) > asleep
	ls.lastTick = now
	if !woke {
		return false
	}
	for i, l := range ls.links {
		l.stop()
		last, _ := l.current()
		ls.links[i] = ls.open(ctx, &link{remote: l.remote, heard: true, view: last.cutOff(l.remote.Name, errors.New("connecting again after a sleep"), now)})
	}
	return true
}

// List returns the machines' rows and problems. Unless it is zero, due is how long a first word is still worth waiting for.
func (ls *Links) List(now time.Time) (rows []agent.Agent, problems []agent.Problem, due time.Time) {
	for _, l := range ls.links {
		v, heard := l.current()
		if limit := l.began.Add(ls.timing.first); !heard && now.Before(limit) {
			due = limit
		} else if !heard {
			v = v.cutOff(l.remote.Name, errors.New("no answer yet, so its agents are not listed"), now)
		}
		rows = append(rows, v.rows...)
		problems = append(problems, v.problems...)
	}
	return rows, problems, due
}

// Quotas returns the other machines' readings that still hold.
func (ls *Links) Quotas(now time.Time) (quotas []agent.Quota) {
	for _, l := range ls.links {
		v, _ := l.current()
		quotas = append(quotas, v.quotas...)
	}
	return slices.DeleteFunc(quotas, func(q agent.Quota) bool { return !now.Before(q.Expires()) })
}

func (l *link) current() (v view, heard bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.view, l.heard
}

func (ls *Links) open(ctx context.Context, l *link) *link {
	ctx, l.stop = context.WithCancel(ctx)
	ls.running.Go(func() { ls.keep(ctx, l) })
	return l
}

// keep connects again and again, until ctx ends.
func (ls *Links) keep(ctx context.Context, l *link) {
	show := func(v view) {
		l.mu.Lock()
		l.view = v.after(l.view)
		l.heard = true
		l.mu.Unlock()
		select {
		case ls.changed <- struct{}{}:
		default:
		}
	}
	var wait time.Duration
	for {
		began, m := time.Now(), machine{Remote: l.remote}
		err := m.connect(ctx, ls.runner, ls.timing.silence, show)
		if errors.Is(err, errMissing) && m.SSH == "" {
			m.offPath = true
			err = m.connect(ctx, ls.runner, ls.timing.silence, show)
		}
		if ctx.Err() != nil {
			return
		}
		// Only a link that lasted starts over, so that one which fails after its first word is not hammered.
		if time.Since(began) > ls.timing.most {
			wait = 0
		}
		wait = ls.timing.nextWait(wait, err)
		if errors.Is(err, errLogin) {
			err = fmt.Errorf("%w. perch tries again at %s", err, time.Now().Add(wait).Format("15:04"))
		}
		last, _ := l.current()
		show(last.cutOff(m.Name, err, time.Now()))
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

const (
	// Heartbeat is the longest that `watch --heartbeat` stays silent.
	Heartbeat = 10 * time.Second
	// longestLine bounds a snapshot.
	longestLine = 1 << 20
	// readRate is how many bytes are read from a machine each second, and burst how far it may run ahead of that.
	readRate = 1_000_000
	burst    = 2 * readRate
)

// timing is the patience of a link.
type timing struct {
	// first is how long a list waits for a machine's first word.
	first time.Duration
	// silence is how long a machine may say nothing.
	silence time.Duration
	// The wait before another try doubles from least to most.
	least, most time.Duration
	// After a refused login it grows fourfold between these, since servers ban whoever fails five times in ten minutes.
	leastRefused, mostRefused time.Duration
}

// nextWait is the wait before another try, given the last wait and how that try ended.
func (t timing) nextWait(last time.Duration, err error) time.Duration {
	if errors.Is(err, errLogin) {
		return min(max(4*last, t.leastRefused), t.mostRefused)
	}
	return min(max(2*last, t.least), t.most)
}

// cost is what a line of that size counts as, so that ten a second are the most.
func cost(size int) int { return max(size, readRate/10) }

// Pace is how long a sender rests after a snapshot, so that none queues behind the reader's limit.
func Pace(size int) time.Duration { return time.Duration(cost(size)) * time.Second / readRate * 3 / 2 }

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
	limiter := rate.NewLimiter(readRate, burst)
	for begun := false; lines.Scan(); {
		if limiter.WaitN(ctx, cost(len(lines.Bytes()))) != nil {
			return nil
		}
		data := bytes.TrimSpace(lines.Bytes())
		// Until the first snapshot, a shell's start-up files may print anything.
		if !begun {
			data = withoutPreamble(data)
		}
		if bytes.HasPrefix(data, []byte("{")) || begun && len(data) > 0 {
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

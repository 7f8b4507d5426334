package report

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/nodefit/nodefit/internal/finding"
)

// Progress shows a line for each of several things that run side by side: live on a terminal, and otherwise as a log.
type Progress struct {
	out    io.Writer
	logs   bool
	screen *mpb.Progress

	mu    sync.Mutex
	lines map[string]*progressLine
}

type progressLine struct {
	bar   *mpb.Bar
	state atomic.Pointer[string]
}

func isTerminal(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// NewProgress starts one. Away from a terminal it writes nothing unless logs is set.
func NewProgress(out io.Writer, logs bool) *Progress {
	p := &Progress{out: out, logs: logs, lines: map[string]*progressLine{}}
	if isTerminal(out) {
		p.screen = mpb.New(mpb.WithOutput(out))
	}
	return p
}

// Set shows the state of one thing.
func (p *Progress) Set(name, state string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	name = finding.Printable(name)
	state = finding.Printable(state)
	line := p.lines[name]
	if line == nil {
		line = &progressLine{}
		p.lines[name] = line
	}
	previous := line.state.Swap(&state)
	changed := previous == nil || *previous != state
	switch {
	case p.screen != nil && line.bar == nil:
		line.bar = p.addBar(name, line)
	case p.screen == nil && p.logs && changed:
		_, _ = fmt.Fprintf(p.out, "%s: %s\n", name, state) // progress is not worth failing for
	}
}

// addBar puts a line on the screen: its name, the time so far and its state. It has one step, which End takes.
func (p *Progress) addBar(name string, line *progressLine) *mpb.Bar {
	const steps = 1
	columns := mpb.PrependDecorators(
		decor.Name(name, decor.WCSyncSpaceR),
		decor.Elapsed(decor.ET_STYLE_MMSS, decor.WCSyncSpaceR),
		decor.Any(func(decor.Statistics) string { return *line.state.Load() }),
	)
	return p.screen.New(steps, mpb.NopStyle(), mpb.BarRemoveOnComplete(), columns)
}

// End shows the last state of one thing.
func (p *Progress) End(name, state string) {
	p.Set(name, state)
	p.mu.Lock()
	defer p.mu.Unlock()
	if line := p.lines[finding.Printable(name)]; line.bar != nil {
		line.bar.Increment()
	}
}

// Counter shows how many of some things are done. It gives the function to call, from any goroutine, for each.
func (p *Progress) Counter(name string, all int) (step func()) {
	var mu sync.Mutex
	done := 0
	p.Set(name, fmt.Sprintf("0 of %d", all))
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		p.Set(name, fmt.Sprintf("%d of %d", done, all))
	}
}

// Close clears the lines.
func (p *Progress) Close() {
	if p.screen == nil {
		return
	}
	for _, line := range p.lines {
		line.bar.Abort(true)
	}
	p.screen.Wait()
}

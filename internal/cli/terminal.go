package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/resolve/discover"
)

func isTerminal(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func takesEscapes(stream io.Writer) bool { return isTerminal(stream) && os.Getenv("TERM") != "dumb" }

func optionsFor(stdout io.Writer) format.Options {
	version, _ := buildIdentity()
	return format.Options{Colour: takesEscapes(stdout) && os.Getenv("NO_COLOR") == "", Version: version}
}

// A run that ends within progressDelay shows no progress.
const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

// progress keeps one line of a terminal up to date during a long run.
type progress struct {
	total, packages, documents atomic.Int64
	done                       chan struct{}
	drawing                    sync.WaitGroup
}

func startProgress(stderr io.Writer) *progress {
	p := &progress{done: make(chan struct{})}
	if takesEscapes(stderr) {
		p.drawing.Go(func() { p.draw(stderr) })
	}
	return p
}

func (p *progress) opened(sync *discover.Sync, total int) {
	p.total.Store(int64(total))
	p.packages.Add(1)
	p.documents.Add(int64(len(sync.Package.Documents)))
}

func (p *progress) draw(stderr io.Writer) {
	const clearLine = "\r\x1b[K"
	start := time.Now()
	for wait := progressDelay; ; wait = progressInterval {
		select {
		case <-p.done:
			if wait != progressDelay {
				_, _ = io.WriteString(stderr, clearLine)
			}
			return
		case <-time.After(wait):
			_, _ = fmt.Fprintf(stderr, "%s%s, %.1fs", clearLine, p, time.Since(start).Seconds())
		}
	}
}

func (p *progress) String() string {
	switch packages := p.packages.Load(); {
	case packages == 0:
		return "reading"
	case p.total.Load() > 1:
		return fmt.Sprintf("checking sync %d of %d", packages, max(packages, p.total.Load()))
	default:
		return "checking " + format.Count(int(p.documents.Load()), "document")
	}
}

// stop returns once the line is cleared.
func (p *progress) stop() {
	close(p.done)
	p.drawing.Wait()
}

package demo

import (
	"bytes"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// display is where the demo is shown.
type display interface {
	// Say adds a line to the record, and Note a remark on the user's input. Both make the text safe to print.
	Say(text string)
	Note(text string)
	// Show replaces the picture.
	Show(board)
	// Live reports whether a person is watching as it happens.
	Live() bool
	// Close gives the output back. It may be called more than once.
	Close()
}

// openDisplay calls interrupt for a Ctrl-C that reaches it as a key and not as a signal.
func openDisplay(in io.Reader, out io.Writer, interrupt func()) display {
	screen, ok := out.(*os.File)
	if !ok || !isScreen(out) {
		return &plainDisplay{out: out}
	}
	var keys io.Reader
	if file, ok := in.(*os.File); ok && isTerminal(file) {
		keys = file
	}
	return openTerminal(keys, screen, interrupt)
}

// isScreen reports whether out is a terminal that can be drawn on.
func isScreen(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && isTerminal(file) && os.Getenv("TERM") != "dumb"
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// progressWriter passes the sandbox's progress to a display, line by line.
type progressWriter struct {
	display display

	mu      sync.Mutex
	pending []byte
}

func (w *progressWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, data...)
	for {
		end := bytes.IndexAny(w.pending, "\r\n")
		if end < 0 {
			return len(data), nil
		}
		if line := strings.TrimSpace(string(w.pending[:end])); line != "" {
			w.display.Say(line)
		}
		w.pending = w.pending[end+1:]
	}
}

package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
)

// logLevels also has the names that Argo Rollouts accepts beyond our four.
var logLevels = map[string]slog.Level{
	"trace": slog.LevelDebug, "debug": slog.LevelDebug,
	"info": slog.LevelInfo,
	"warn": slog.LevelWarn, "warning": slog.LevelWarn,
	"error": slog.LevelError, "fatal": slog.LevelError, "panic": slog.LevelError,
}

type logFlags struct {
	level, format    string
	libraryVerbosity int
}

func (f *logFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&f.level, "loglevel", "info", "debug, info, warn or error")
	flags.StringVar(&f.format, "logformat", "text", "text or json")
	flags.IntVar(&f.libraryVerbosity, "kloglevel", 0, "verbosity of the Kubernetes client libraries")
}

// open returns our logger and the Kubernetes libraries', and sends klog's output to the latter.
func (f *logFlags) open(out io.Writer) (own, library *slog.Logger, err error) {
	level, ok := logLevels[strings.ToLower(f.level)]
	if !ok {
		return nil, nil, fmt.Errorf("--loglevel is %q, but must be debug, info, warn or error", f.level)
	}
	var newHandler func(slog.Level) slog.Handler
	switch strings.ToLower(f.format) {
	case "", "text":
		newHandler = func(level slog.Level) slog.Handler {
			return slog.NewTextHandler(out, &slog.HandlerOptions{Level: level})
		}
	case "json":
		newHandler = func(level slog.Level) slog.Handler {
			return slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level})
		}
	default:
		return nil, nil, fmt.Errorf("--logformat is %q, but must be text or json", f.format)
	}

	libraryLevel := max(level, slog.LevelInfo)
	if f.libraryVerbosity > 0 {
		libraryLevel = slog.Level(-f.libraryVerbosity) // logr's V(n) is slog's level -n.
	}
	library = slog.New(quietOnCancel{newHandler(libraryLevel)})
	klog.SetLoggerWithOptions(logr.FromSlogHandler(library.Handler()), klog.ContextualLogger(true))
	var klogFlags flag.FlagSet
	klog.InitFlags(&klogFlags)
	if err := klogFlags.Set("v", strconv.Itoa(f.libraryVerbosity)); err != nil {
		return nil, nil, fmt.Errorf("--kloglevel: %w", err)
	}
	return slog.New(newHandler(level)), library, nil
}

// quietOnCancel lowers a library's report of a cancelled call to the debug level. client-go logs an error
// for each read that its caller gives up, as when a browser leaves a page.
type quietOnCancel struct{ slog.Handler }

func (h quietOnCancel) Handle(ctx context.Context, record slog.Record) error {
	record.Attrs(func(attr slog.Attr) bool {
		if err, ok := attr.Value.Any().(error); ok && errors.Is(err, context.Canceled) {
			record.Level = min(record.Level, slog.LevelDebug)
		}
		return true
	})
	if !h.Enabled(ctx, record.Level) {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}

func (h quietOnCancel) WithAttrs(attrs []slog.Attr) slog.Handler {
	return quietOnCancel{h.Handler.WithAttrs(attrs)}
}

func (h quietOnCancel) WithGroup(name string) slog.Handler {
	return quietOnCancel{h.Handler.WithGroup(name)}
}

package programs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"time"
)

// stallTimeout ends a download that has gone silent. A slow one may take as long as it needs.
const stallTimeout = 30 * time.Second

// download saves url as dest, and fails unless its SHA-256 is the one published at checksumURL.
func download(ctx context.Context, url, checksumURL, dest string, progress io.Writer) error {
	name := path.Base(url)
	var listing []byte
	err := fetch(ctx, checksumURL, func(body io.Reader, _ int64) (err error) {
		listing, err = io.ReadAll(io.LimitReader(body, 1<<20))
		return err
	})
	if err != nil {
		return err
	}
	want, ok := checksumOf(name, string(listing))
	if !ok {
		return fmt.Errorf("%s holds no checksum for %s", checksumURL, name)
	}

	hash := sha256.New()
	err = fetch(ctx, url, func(body io.Reader, size int64) error {
		fmt.Fprintf(progress, "  %s", name)
		defer fmt.Fprintln(progress)
		return writeFile(dest, io.TeeReader(body, io.MultiWriter(hash, &meter{out: progress, size: size})), 0o644)
	})
	if err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(got, want) {
		return fmt.Errorf("%s has the SHA-256 checksum %s, but %s was published", url, got, want)
	}
	return nil
}

// checksumOf reads both published formats: Kubernetes' bare digest and etcd's sha256sum listing.
func checksumOf(name, listing string) (string, bool) {
	if fields := strings.Fields(listing); len(fields) == 1 {
		return fields[0], len(fields[0]) == hex.EncodedLen(sha256.Size)
	}
	for line := range strings.Lines(listing) {
		if fields := strings.Fields(line); len(fields) == 2 && strings.TrimPrefix(fields[1], "*") == name {
			return fields[0], true
		}
	}
	return "", false
}

func fetch(ctx context.Context, url string, read func(body io.Reader, size int64) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing received for %s", stallTimeout)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("get %s: %s", url, response.Status)
	}
	if err := read(io.TeeReader(response.Body, watchdog{stall}), response.ContentLength); err != nil {
		return fmt.Errorf("get %s: %w", url, err)
	}
	return nil
}

func writeFile(name string, content io.Reader, mode os.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// watchdog puts off its timer whenever bytes arrive.
type watchdog struct{ timer *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.timer.Reset(stallTimeout)
	return len(p), nil
}

// meter prints each fifth of a download on one line, which reads well on a terminal and in a log.
type meter struct {
	out                 io.Writer
	size, seen, percent int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.seen += int64(len(p))
	if m.size > 0 {
		if percent := m.seen * 5 / m.size * 20; percent > m.percent {
			m.percent = percent
			fmt.Fprintf(m.out, " %d%%", percent)
		}
	}
	return len(p), nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

const pprofAddress = "127.0.0.1:6060"

// profileCPU saves NAME-cpu-N.pprof, if profiles are wanted, until the result is called. The endpoint must be told
// a length beforehand, so the profile comes in slices, which "go tool pprof" merges.
func (c *controller) profileCPU(ctx context.Context, name string) (finish func()) {
	if c.profiles == "" {
		return func() {}
	}
	stale, _ := filepath.Glob(filepath.Join(c.profiles, name+"-cpu-*.pprof"))
	for _, path := range stale {
		_ = os.Remove(path) // If this fails, so does saving.
	}
	wanted, stop := context.WithCancel(ctx)
	var taking sync.WaitGroup
	taking.Go(func() {
		for slice := 1; wanted.Err() == nil; {
			switch err := c.saveProfile(ctx, fmt.Sprint(name, "-cpu-", slice), "profile?seconds=4"); {
			case errors.Is(err, syscall.ECONNREFUSED):
				time.Sleep(10 * time.Millisecond) // It is still starting.
			case err != nil:
				log.Printf("  no CPU profile: %v", err)
				return
			default:
				slice++
			}
		}
	})
	return func() {
		stop()
		taking.Wait()
	}
}

// profileHeap saves NAME-heap.pprof, if profiles are wanted. It forces a collection.
func (c *controller) profileHeap(ctx context.Context, name string) error {
	if c.profiles == "" {
		return nil
	}
	return c.saveProfile(ctx, name+"-heap", "heap?gc=1")
}

func (c *controller) saveProfile(ctx context.Context, name, endpoint string) error {
	profile, err := fetch(ctx, "http://"+pprofAddress+"/debug/pprof/"+endpoint)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(c.profiles, 0o750), os.WriteFile(filepath.Join(c.profiles, name+".pprof"), profile, 0o600))
}

package tether

import (
	"bufio"
	"fmt"
	"os/exec"
	"runtime"
	"sync"
	"testing"
)

func TestChildOutlivesTheCallersThread(t *testing.T) {
	// Several, because one caller may land on the main thread, which Go never retires.
	var callers sync.WaitGroup
	var checks [8]func() error
	for i := range checks {
		cmd := exec.Command("cat")
		input, _ := cmd.StdinPipe()
		output, _ := cmd.StdoutPipe()
		checks[i] = func() error {
			fmt.Fprintln(input, "alive")
			_, err := bufio.NewReader(output).ReadString('\n')
			return err
		}
		callers.Go(func() {
			runtime.LockOSThread() // Never unlocked, so the thread ends with the goroutine.
			process, err := Start(cmd)
			if err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(process.Kill)
		})
	}
	callers.Wait()
	for _, echo := range checks {
		if err := echo(); err != nil {
			t.Errorf("a child died with its caller's thread: %v", err)
		}
	}
}

package demo

import (
	"strconv"
	"strings"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

// The monitor is the only metric provider that the demo's controller is given. Each stage plays it in its own way.
const (
	// monitorURL stands for its address until a stage has one. The name can never resolve.
	monitorURL = "http://monitor.invalid"
	// successRatePath answers with successRate for the revision in the parameter hash.
	successRatePath = "/success-rate"
	// standInPath answers true.
	standInPath = "/stand-in"
)

// successRate is the share of requests that ready pods with these annotations would answer well. It needs a pod.
func successRate(pods []map[string]string) (rate float64, known bool) {
	if len(pods) == 0 {
		return 0, false
	}
	percent := 0
	for _, annotations := range pods {
		failing, _ := strconv.Atoi(strings.TrimSuffix(annotations[sandbox.ErrorsAnnotation], "%")) // Without the mark, none.
		percent += 100 - failing
	}
	return float64(percent) / float64(100*len(pods)), true
}

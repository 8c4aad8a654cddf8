package sandboxtest

import (
	"flag"
	"strconv"
)

// Parallel replaces go test's default of one test for each core, since tests on a cluster mostly wait.
// Call it in TestMain. The flag -parallel still overrides it.
func Parallel(tests int) {
	if err := flag.Set("test.parallel", strconv.Itoa(tests)); err != nil {
		panic(err) // Only a binary that is no test lacks the flag.
	}
}

package migrate

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/outrigger-cd/outrigger/internal/identity"
)

// Release is a minor release of Argo Rollouts v1.
type Release struct{ minor int }

var releasePattern = regexp.MustCompile(`^v?1\.(\d{1,3})([.-].*)?$`)

// ParseRelease reads "v1.8", "1.8.3" or "v1.10.0-rc1".
func ParseRelease(text string) (Release, error) {
	match := releasePattern.FindStringSubmatch(text)
	if match == nil {
		return Release{}, fmt.Errorf("%q is not a release of Argo Rollouts, such as v1.8", text)
	}
	minor, err := strconv.Atoi(match[1])
	return Release{minor}, err
}

func (r Release) String() string { return "v1." + strconv.Itoa(r.minor) }

// spelling picks the form of a hash that the release computes.
func (r Release) spelling(hashes identity.Hashes) string {
	if r.minor <= 8 {
		return hashes.Legacy
	}
	return hashes.Current
}

// namesLeaseByInstance reports whether the release puts its instance id in the name of its Lease.
func (r Release) namesLeaseByInstance() bool { return r.minor >= 10 }

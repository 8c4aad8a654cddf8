package installer

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/outrigger-cd/outrigger/internal/version"
)

// imageReference is an optional registry, then a name, a tag and a digest as the OCI specifications spell them.
var imageReference = regexp.MustCompile(`^(([a-zA-Z0-9][a-zA-Z0-9.-]*|\[[a-fA-F0-9:]+\])(:\d+)?/)?` +
	`[a-z0-9]+(([./_]|__|-+)[a-z0-9]+)*(:\w[\w.-]{0,127})?(@sha256:[a-f0-9]{64}|@sha512:[a-f0-9]{128})?$`)

// completeImage gives a name with no tag or digest the tag that make image gives it. Kubernetes would take
// latest, which is never pushed. The API server accepts any text as an image, so a malformed one is refused
// here, before an upgrade stops a replica for it.
func completeImage(image string) (string, error) {
	complete := image
	if !strings.Contains(path.Base(image), ":") {
		complete += ":" + version.Version
	}
	if !imageReference.MatchString(complete) {
		return "", fmt.Errorf("--image is %q, but must look like registry.example.com/outrigger:%s, with a lower-case name and any digest in full", image, version.Version)
	}
	return complete, nil
}

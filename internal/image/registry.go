package image

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/outrigger-cd/outrigger/internal/version"
)

// Destination reads the name of an image to push, whose tag defaults to Outrigger's version.
// It must name its registry, so that nothing goes to Docker Hub by accident.
func Destination(reference string) (name.Tag, error) {
	tagged := reference
	if !strings.Contains(path.Base(reference), ":") {
		tagged += ":" + version.Version
	}
	tag, err := name.NewTag(tagged, name.StrictValidation)
	if err != nil {
		return tag, fmt.Errorf("%q is not of the form registry.example.com/name[:tag]: %w", reference, err)
	}
	return tag, nil
}

// CheckPush reports what would stop Push, before a long build.
func CheckPush(reference string) error {
	tag, err := Destination(reference)
	if err != nil {
		return err
	}
	if err := remote.CheckPushPermission(tag, authn.DefaultKeychain, http.DefaultTransport); err != nil {
		return fmt.Errorf("cannot push to %s (if it needs credentials, run \"docker login %s\"): %w", tag, tag.RegistryStr(), err)
	}
	return nil
}

// Push uploads the artifact to Destination(reference), with the user's Docker or Podman credentials.
func Push(ctx context.Context, reference string, artifact Artifact) error {
	tag, err := Destination(reference)
	if err != nil {
		return err
	}
	if err := remote.Push(tag, artifact, remoteOptions(ctx)...); err != nil {
		return fmt.Errorf("push %s: %w", tag, err)
	}
	return nil
}

// Bases returns a base image for each of Architectures. Their layers are read later, under ctx.
func Bases(ctx context.Context, reference string) ([]v1.Image, error) {
	parsed, err := name.ParseReference(reference)
	if err != nil {
		return nil, err
	}
	var bases []v1.Image
	for _, architecture := range Architectures {
		base, err := remote.Image(parsed, append(remoteOptions(ctx), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture}))...)
		if err != nil {
			return nil, fmt.Errorf("read the base image %s: %w", reference, err)
		}
		// A reference to a single image is returned whichever platform was asked for.
		if config, err := base.ConfigFile(); err != nil {
			return nil, fmt.Errorf("read the base image %s: %w", reference, err)
		} else if config.Architecture != architecture {
			return nil, fmt.Errorf("the base image %s has no build for %s", reference, architecture)
		}
		bases = append(bases, base)
	}
	return bases, nil
}

func remoteOptions(ctx context.Context) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)}
}
